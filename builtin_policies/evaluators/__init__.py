"""The hand-written evaluators, and the ones that combine others."""
