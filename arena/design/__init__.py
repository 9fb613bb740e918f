"""From a request to a design: its games, sides, format, seeds, limits and gates."""
