"""Contracts, hooks, the registry, specs and freezing."""
