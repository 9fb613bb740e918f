"""The kinds of run. Each goes from its stored outcomes to its next design, or to its verdict."""
