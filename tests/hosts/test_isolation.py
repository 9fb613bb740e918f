"""A game depends on its seed, its rules and its seats' policies, and on nothing else."""

import json

import pytest

import arena

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("toys", "tables")]
QUICK = {"seeds": range(6), "workers": 1}
LEAKY = """
    class Bot:
        memory = 0.0
        def act(self, observation):
            self.memory = 0.5 * self.memory + 1
            return self.memory
"""
GLOBAL_GAME = """
import random
from types import SimpleNamespace

import arena

PLAYED = []


class Episode:
    def __init__(self, game):
        self.game, self.end, self.scores, self.to_act = game, None, [0] * game.seats, [0]
        self.rules = {"live": self, "plain": None, "unsendable": lambda: 0}[game.rules]
        self.moves = 0

    def observe(self, seat):
        return SimpleNamespace(legal=None)

    def play(self, actions):
        self.moves += 1
        self.scores[0] += random.random() + self.game.leak * self.game.started
        self.to_act = [self.moves % self.game.seats]
        self.end = "done" if self.moves == 6 else None


class Table:
    scoring = "points"

    def __init__(self, seats: int = 1, leak: int = 0, rules: str = "plain"):
        self.seats, self.leak, self.rules, self.started = seats, leak, rules, 0

    def start(self, seed):
        self.started += 1
        return Episode(self)


@arena.hookimpl
def arena_games():
    return {"table": Table}
"""


@pytest.fixture
def table(install):
    install("table", GLOBAL_GAME)


@pytest.mark.parametrize("options", [{"cohort": "validation:8"}, QUICK, QUICK | {"time": 500}])
@pytest.mark.parametrize("game", ["dice(length=3)", "duel"])
def test_a_policy_that_keeps_state_is_refused_before_a_seed_is_spent(bot, home, options, game):
    with pytest.raises(arena.InputError, match=r"(?s)^leaky keeps state.*reset\(seat\)"):
        arena.match("bid", f"leaky={bot(LEAKY)}", game=game, **options)
    assert not (home / "arena.db").exists()


def test_one_that_says_so_may_play(bot):
    spec = bot(LEAKY + "        deterministic = False\n")
    assert arena.match(spec, "bid", game="dice", **QUICK).pairs == 6


def test_a_game_that_keeps_state_is_named_as_the_cause(table, bot):
    with pytest.raises(arena.InputError, match=r"The game table\(leak=1\) keeps state"):
        arena.match(bot("def Bot(seen): return 1"), "bid", game="table(leak=1)", **QUICK)


def test_a_policy_that_is_random_is_found_out_and_its_games_are_reused_unless_fresh(
    bot, sql, capfd
):
    spec = bot("import os\ndef Bot(seen): return os.urandom(1)[0]")
    arena.match(spec, "bid", game="dice", **QUICK)
    assert "does not play the same game twice" in capfd.readouterr().err
    second = arena.match(spec, "bid(level=1)", game="dice", **QUICK)
    assert (second.reused_games, sql("SELECT count(*) FROM games")) == (6, [(18,)])
    assert arena.match(spec, "bid(level=2)", game="dice", fresh=True, **QUICK).reused_games == 0


def first_seat(*sides, **options):
    arena.match(*sides, **QUICK | options)
    row = next(arena.export())
    return [move[0] for move in row["actions"] if 0 in move], row["score"]


@pytest.mark.parametrize("rules", ["plain", "unsendable"])
@pytest.mark.parametrize("library", ["random", "numpy.random"])
def test_an_opponent_cannot_disturb_a_seat_s_or_the_game_s_generators(table, bot, library, rules):
    drawing = bot(f"import {library} as it\ndef Bot(seen): return it.random()", "drawing.py")
    seeding = bot(f"import {library} as it\ndef Bot(seen): it.seed(42); return 0", "seeding.py")
    game = f"table(seats=2, rules={rules})"
    moves, score = first_seat(drawing, seeding, game=game)
    assert (moves, score) == first_seat(drawing, "bid", game="table(seats=2)")
    assert len(set(moves)) == 3
    assert arena.verify().passed


def test_a_lone_policy_cannot_disturb_the_game_s_generators(table, bot):
    seeding = bot("import random\ndef Bot(seen): random.seed(42); return 0")
    assert arena.match(seeding, "bid", game="table", **QUICK).delta.ties == 6


def test_seats_have_processes_of_their_own_unless_the_rules_are_live(table, bot):
    spec = bot("""
        import os
        class Bot:
            deterministic = False
            def reset(self, seat): self.rules = seat.rules
            def act(self, seen): return [os.getpid(), getattr(self.rules, "moves", None)]
    """)
    for rules, processes in (("plain", 3), ("live", 1)):
        arena.match(spec, "bid", game=f"table(seats=3, rules={rules})", field="self", **QUICK)
        actions = [action for move in next(arena.export())["actions"] for action in move.values()]
        assert len({pid for pid, _ in actions}) == processes
    assert [seen for _, seen in actions] == list(range(6))


@pytest.mark.parametrize("game", ["dice", "duel"])
def test_what_one_entrant_does_on_import_does_not_reach_another(bot, game):
    strict = bot("import numpy\nnumpy.seterr(all='raise')\ndef Bot(seen): return 1", "strict.py")
    careless = bot("import numpy\ndef Bot(seen): return float(numpy.exp(-1e9))", "careless.py")
    assert arena.tournament(strict, careless, "bid", game=game, **QUICK).verdict == "complete"


@pytest.mark.parametrize("game", ["dice", "duel"])
def test_bots_that_each_change_to_their_own_folder_both_play(write, game):
    for name, bid in (("a", 1), ("b", 2)):
        write(f"{name}/{name}.txt", str(bid))
        write(
            f"{name}/{name}.py",
            f"import os\nos.chdir(os.path.dirname(__file__))\n"
            f"def act(seen):\n with open('{name}.txt') as file: return int(file.read())",
        )
    assert arena.match("b/b.py", "a/a.py", game=game, **QUICK).delta.mean > 0


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ("1 / 0", "crash", "ZeroDivisionError"),
        ("os._exit(3)", "crash", "exit status 3"),
        ("os.kill(os.getpid(), 11)", "killed", "signal 11"),
        ("time.sleep(99)", "hang", "in Bot"),
    ],
)
def test_a_fault_in_a_seat_s_own_process_is_blamed_on_it(bot, body, kind, words):
    spec = bot(f"import os, time\ndef Bot(seen):\n if seen.seat == 2: {body}\n return 0")
    result = arena.match("steady", f"odd={spec}", game="auction", timeout=1, **QUICK)
    failure = result.failures[-1]
    assert (failure.policy, failure.kind, failure.move) == ("odd", kind, 1)
    assert words in failure.message + failure.detail


def test_a_seat_s_process_gets_its_budget_hears_the_end_and_flushes_its_files(bot, home):
    spec = bot("""
        import json, os
        class Bot:
            def __init__(self): self.log = open(f"{os.getpid()}.log", "a")
            def act(self, seen, budget):
                budget.spend(budget.work // 2)
                return 1
            def game_ended(self, end, scores): print(json.dumps([end, len(scores)]), file=self.log)
    """)
    result = arena.match(spec, "steady", game="auction", work=50, trust_work=True, **QUICK)
    assert result.candidate.work_per_move == 25
    lines = [line for log in home.glob("*.log") for line in log.read_text().splitlines()]
    assert len(lines) >= 6 * 9
    assert set(lines) == {json.dumps(["sold", 3])}
