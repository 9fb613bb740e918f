"""The referee, budgets, workers and executors."""
