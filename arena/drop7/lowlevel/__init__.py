"""Drop7 on bit planes, for searches and evaluators that are compiled together with Arena.

Nothing here checks its arguments, and any release may change it. Called from ordinary Python it is
no faster than `arena.drop7.Rules`, which is the stable way to simulate a move.
"""
