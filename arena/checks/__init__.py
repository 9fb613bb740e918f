"""Every practice game, and the checks of `arena check`."""
