"""How names are compared."""


def fold(name: str) -> str:
    """Letter case, and `-` against `_`, do not matter in a name."""
    return name.lower().replace("-", "_")
