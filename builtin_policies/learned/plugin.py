"""The entry point of the learned evaluators."""
