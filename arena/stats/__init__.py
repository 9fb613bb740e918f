"""Pure functions on arrays: bounds, sequential tests, ratings and power.

SciPy is reached as `scipy.special.name`, which loads it only for commands that use it.
"""
