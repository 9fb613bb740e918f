"""From stored games to outcomes, verdicts and standings."""
