"""Evaluators with learned weights, and their trainers."""
