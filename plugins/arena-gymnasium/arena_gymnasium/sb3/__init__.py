"""Plays the models of Stable-Baselines3 and sb3-contrib. These modules import PyTorch."""
