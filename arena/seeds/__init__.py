"""Ranges of seeds, files of them, and the ledger of those that are spent."""
