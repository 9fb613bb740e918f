"""Rosters: from a TOML file and a folder of entries to sides that are ready to play."""
