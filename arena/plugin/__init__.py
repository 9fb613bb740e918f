"""What a plugin sees: contracts, hooks and the registry."""
