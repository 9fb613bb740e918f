"""The commands that made format-2.sql. Its last run was cut off after five seeds."""

import arena

STUDY = """
hypothesis = "Higher bids win."
game = "auction(swing=0.5, free=true)"
baseline = "old=steady(level=0)"
candidates = { spec = "steady(level={level})", grid = { level = [1, 2, 3] } }
field = "steady(level=1.5)"
stages = [
    { seeds = "100:8", select = "mean(score)", halving = true },
    { cohort = "validation:40", sprt = [0, 2] },
]
"""
ROSTER = """
seeds = "200:3"

[sides.bold]
policy = "bid(level=1.{member})"
members = [1, 4, 7]

[sides.shy]
policy = "bid(level=0.{member})"
members = [1, 4, 7]

[games.calm]
game = "dice"
low = 0
high = 2

[games.wild]
game = "dice(noise=3)"
low = -1
high = 3
"""
HIGH, LOW, BROKEN = "high=steady(level=2)", "low=steady(level=0)", "steady(crashes_in=1)"


def run_all(study, roster, db):
    table = {"game": "auction(swing=0.5)", "seeds": range(3), "db": db}
    arena.match(HIGH, LOW, work=10, trust_work=True, odds={"low": 0.5}, **table)
    arena.match(HIGH, LOW, field=["steady"], **table)
    arena.tournament(HIGH, LOW, "steady", "random", **table)
    arena.match(BROKEN, LOW, on_fault="forfeit", retries=1, workers=1, **table)
    arena.match("bid(noise=0)", "bid(noise=0, trained=900)", game="dice", score_range=(-9, 9),
                seeds=range(8), gates=["lower(delta.score) > -8"], db=db)  # fmt: skip
    bids = [f"bid(level={level})" for level in range(4)]
    arena.tournament(*bids, game="dice", seeds=range(8), halving=True, db=db)
    arena.tournament(*bids, game="duel", seeds=range(2), games_each=8, db=db)
    arena.match("centre", "lowest", seeds=range(12), luck_model="fair", luck_fit=True, db=db)
    arena.match("bold", "shy", roster=roster, db=db)
    arena.run_study(study, db=db)
    arena.tune("hill", game="dice", method="spsa", generations=2, population=4, games=1, db=db)
    arena.import_games(played_elsewhere(), game="sticks", source="notebook", db=db)


def played_elsewhere():
    for seed, actions in enumerate([[3, 3, 3], [3, 3, 3, 1]]):
        for names in (["red", "blue"], ["blue", "red"]):
            scores = [1 - seed, seed]
            yield {
                "seed": seed,
                "policies": names,
                "scores": scores,
                "end": "last",
                "actions": actions,
            }


def last_run(db):
    return arena.match(HIGH, LOW, game="auction(seats=4)", seeds=range(50, 60), db=db)
