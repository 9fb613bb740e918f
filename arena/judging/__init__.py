"""From stored games to outcomes, and from those to verdicts, rankings and plans."""
