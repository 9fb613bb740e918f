"""From text to a fingerprinted, built component."""
