"""The SQLite file. No other code speaks SQL."""
