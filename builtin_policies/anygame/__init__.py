"""The searches that play any game with a simulator."""
