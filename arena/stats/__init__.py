"""Pure functions on arrays: bounds, sequential tests, ratings and power.

SciPy is reached through `lazy_scipy`, which loads it only for commands that use it.
"""
