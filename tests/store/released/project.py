"""The project folder that the second release turned into project.sql and project.json.

It has every kind of run, users' own files, a frozen name, rosters and spent seeds. One study is
registered and has not been run.
"""

import arena

BOT = """\
import random

class Bot:
    def __init__(self, level=1.0):
        self.level = level

    def act(self, observation):
        return self.level + random.gauss(0, 0.3)
"""
STUDY = """\
hypothesis = "{}"
game = "dice"
baseline = "old=bots/low.py"
candidates.spec = 'python(target="bot.py", args={{"level": {{x}}}})'
candidates.grid.x = [1, 2, 3]
stages = [
    {{ seeds = "{}:8", select = "mean(score)", halving = true }},
    {{ cohort = "validation:16", gates = "lower(delta.score) > 0" }},
]
"""
FILES = {
    "bot.py": BOT,
    "bots/low.py": "def act(observation): return 0\n",
    "bots/middle.py": "def act(observation): return 1\n",
    "bots/high.py": "def act(observation): return 2\n",
    "bots/broken.py": "def act(observation:\n",
    "contest.toml": 'game = "duel"\ncohort = "probe:4"\non_fault = "forfeit"\nfolder = "bots"\n',
    "methods.toml": """\
game = "duel"
seeds = "300:4"
[sides.bold]
policy = 'python(target="bot.py", args={"level": 1.{member}})'
members = [2, 5]
[sides.shy]
policy = 'python(target="bot.py", args={"level": 0.{member}})'
members = [2, 5]
""",
    "played.toml": STUDY.format("Higher is better.", 100),
    "waiting.toml": STUDY.format("Higher is better on other seeds too.", 200),
}
DICE = {"game": "dice", "workers": 1}
COMMANDS = {
    "confirmation": lambda: arena.match("kept", "bots/low.py", cohort="validation:20", **DICE),
    "sprt": lambda: arena.match(
        "bots/high.py", "kept", cohort="validation:99", sprt=(0, 1), **DICE
    ),
    "openings": lambda: arena.match(
        "bid(level=1)", "bid", game="duel(starts=30)", cohort="validation:10"
    ),
    "roster": lambda: arena.tournament(roster="contest.toml"),
    "groups": lambda: arena.match("bold", "shy", roster="methods.toml"),
    "halving": lambda: arena.tournament(
        "kept", "bots/low.py", "bots/high.py", "bid", "hill", halving=True, seeds="0:16", **DICE
    ),
    "failed halving": lambda: arena.tournament(
        "hill", "bid", "random", halving=True, game="dice(breaks_on=2)", seeds="0:8", workers=1
    ),
    "study": lambda: arena.run_study("played.toml"),
    "ladder": lambda: arena.ladder("fair_d1", "lowest", work=[50, 500], seeds="0:2", max_moves=9),
    "tuning": lambda: arena.tune(
        'python(target="bot.py", args={"level": 1.0})', generations=2, population=4, games=2, **DICE
    ),
    "luck": lambda: arena.match(
        "centre", "lowest", seeds="0:12", luck_model="fair", luck_fit=True, max_moves=30
    ),
    "registered": lambda: arena.register_study("waiting.toml"),
}


def run_all():
    arena.freeze("kept", "bot.py")
    return {name: command().run for name, command in COMMANDS.items()}
