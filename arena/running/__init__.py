"""Sides, formats, gates and registration, and the runner with its events."""
