"""The project folder that the third release turned into format-3.sql and format-3.json."""

from pathlib import Path

import arena

FILES = {
    "game.py": Path(__file__).with_name("high_card.py").read_text(),
    "states.py": "def probabilities(seen): return {0: 1 - seen.card / 3, 1: seen.card / 3}\n",
    "remote.py": """\
async def act(seen, budget):
    budget.charge(cost=0.25, tokens=10)
    budget.notes = {"reply": "raise"}
    return 1
""",
    "scores.csv": "side,game,member,score\npaper,dice,1,0.5\npaper,dice,2,1.5\n",
    "series.toml": """\
game = "dice"
seeds = "400:4"
[sides.learner]
policy = "{member}"
members = "runs/*/{step}.py"
""",
    **{
        f"runs/{run}/{step}.py": f"def act(observation): return {step}.{run}\n"
        for run in (1, 2)
        for step in (1, 3)
    },
}
CARDS = {"game": "game.py:HighCard", "seeds": "0:12", "workers": 1}
COMMANDS = {
    "exact luck": lambda: arena.match("states.py", "random", luck=True, **CARDS),
    "charges": lambda: arena.match("remote.py", "states.py", luck=True, **CARDS),
    "history": lambda: arena.history("learner", roster="series.toml"),
    "imported": lambda: arena.import_scores("scores.csv"),
    "confirmation": lambda: arena.match("bid(level=3)", "bid", game="dice", cohort="validation:20"),
    "groups": lambda: arena.match("learner@3", "learner@1", roster="series.toml"),
}
QUEUED = ("submit", "match", "bid(level=2)", "bid", "--game", "dice", "--seeds", "0:8")
