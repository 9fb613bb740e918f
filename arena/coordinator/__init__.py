"""Registers runs, and advances any number of them on one set of workers."""
