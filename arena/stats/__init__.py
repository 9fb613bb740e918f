"""Pure functions on arrays: bounds, sequential tests, ratings and power."""
