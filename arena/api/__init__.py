"""The commands, as functions. `arena` exports the public ones."""
