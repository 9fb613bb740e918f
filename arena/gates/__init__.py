"""The language of gates and objectives."""
