"""The kinds of run, on one lifecycle: register, lock, play, judge."""
