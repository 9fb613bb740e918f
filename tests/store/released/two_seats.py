"""The commands that made format-1-two-seats.sql. Its last run was cut off after five seeds."""

import arena

STUDY = """
hypothesis = "Counting further wins."
baseline = "counter"
candidates = ["counter(reach=6)", "counter(reach=30)"]
stages = [
    { seeds = "100:6", select = "mean(score)" },
    { cohort = "validation:40", sprt = [0, 200], model = "logistic" },
]
"""
STRONG = "counter(reach=30)"


def run_all(study, db):
    arena.match(STRONG, "counter", seeds=range(12), db=db)
    arena.match(STRONG, "counter", seeds=range(6), work=8, trust_work=True, db=db)
    arena.match(STRONG, "counter", sprt=(0, 100), db=db)
    arena.match("counter(pause=0.3)", STRONG, seeds=range(2), clock="0.5+0.01", db=db)
    arena.match("bid(level=1)", "bid", game="duel(starts=3, declared=false)", seeds=range(8), db=db)
    arena.match("bid(noise=0)", "hill", game="duel(noise=0)", seeds=range(5), db=db)
    arena.tournament(STRONG, "counter", "random", gauntlet=True, seeds=range(4), db=db)
    arena.run_study(study, db=db)
    arena.tune("counter", vary="reach=2:20", generations=1, population=4, games=2, db=db)


def last_run(db):
    return arena.match("counter(reach=12)", "counter(reach=5)", seeds=range(50, 60), db=db)
