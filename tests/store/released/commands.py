"""The commands that made format-1.sql: one of each kind of run."""

import arena

STUDY = """
hypothesis = "Some depth beats the lowest column."
baseline = "lowest"
candidates = ["centre", "fair_d1"]
stages = [
    { seeds = [3, 5, 9, 20], select = "mean(score)", max_moves = 40 },
    { cohort = "validation:4", gates = "lower(delta.score) > 0", max_moves = 40, effect = 1e9 },
]
"""


def run_all(study, db):
    arena.freeze("base", "fair_d1(samples=2)", db=db)
    arena.match("base", "random", seeds=range(4), work=100, trust_work=True, db=db)
    arena.match("fair_d1", "lowest", seeds=range(4), luck_model="fair", db=db)
    arena.match("bid(level=2)", "bid", game="dice", sprt=(0, 1), db=db)
    arena.match("bid(level=2)", "bid", game="dice(nan_on=1)", seeds=range(3), workers=1, db=db)
    arena.tournament("bid", "bid(level=1)", game="duel", cohort="probe:3", db=db)
    arena.run_study(study, db=db)
    arena.tune("hill", game="dice", generations=1, population=4, games=1, db=db)
