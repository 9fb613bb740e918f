"""`alphabeta` and `mcts`, and the evaluators that they take, in games other than Drop7."""

import functools
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from arena_example.pig import Lead, Table

import arena
from arena.testing import assert_conforms

LEAVES = """
    import numpy as np

    def lead(table):
        return (table.banked[table.turn] - table.banked[1 - table.turn] + table.at_stake + 4) / 20

    class Batch:
        def __init__(self):
            self.sizes = []

        def values(self, tables):
            self.sizes.append(len(tables))
            return np.array([lead(table) for table in tables])

    class Short:
        def values(self, tables):
            return [0.0] * (len(tables) + 1)

    def endless(table):
        return float("inf")
"""
BATCH = 'python(target="leaves.py:Batch")'
TABLES = [
    Table(50, (own, other), 0, at_stake)
    for own in (0, 12)
    for other in (0, 25, 47)
    for at_stake in (2, 9, 18, 24, 35)
]


@pytest.fixture(autouse=True)
def leaves(write):
    write("leaves.py", LEAVES)


def player(spec, scoring="outcome", stream=0):
    policy = arena.load("policy", spec)
    policy.reset(arena.Seat(stream=stream, scoring=scoring))
    return policy


@functools.cache
def expectiminimax(table, depth):
    """Seat 0's score, with nothing pruned."""
    if table.end:
        return table.scores[0]
    if table.seat is None:
        return sum(expectiminimax(table.after(face), depth) for face in table.legal) / 6
    if depth == 0:
        lead = Lead().value(table) * (-1 if table.seat else 1)
        return (1 + lead / (1 + abs(lead))) / 2
    best = min if table.seat else max
    return best(expectiminimax(table.after(action), depth - 1) for action in table.legal)


@pytest.mark.parametrize("leaf", ["pig_lead", BATCH])
@pytest.mark.parametrize("depth", [1, 2, 4])
def test_alphabeta_chooses_as_a_search_with_no_pruning_does(leaf, depth):
    policy, chosen = player(f"alphabeta(depth={depth}, leaf={leaf})"), set()
    for table in TABLES:
        values = {it: expectiminimax(table.after(it), depth - 1) for it in table.legal}
        chosen.add(action := policy.act(table, arena.Budget()))
        assert values[action] == pytest.approx(max(values.values()), abs=1e-5)
    assert chosen == {"roll", "hold"}


class Tree:
    """A game of points for three, whose every step pays each seat something at random."""

    legal, chances = (0, 1, 2), (0.6, 0.3, 0.1)

    def __init__(self, seed, turns, path=(), scores=(0, 0, 0)):
        self.seed, self.turns, self.path, self.scores = seed, turns, path, scores
        self.end = "over" if len(path) == len(turns) else None
        self.seat = None if self.end else turns[len(path)]

    def after(self, action):
        random = Random(f"{self.seed}{self.path}{action}")
        scores = tuple(score + 100 * random.random() for score in self.scores)
        return Tree(self.seed, self.turns, (*self.path, action), scores)

    def simulator(self):
        return self

    def outlook(self, key):
        """The scores if each seat maximises `key(seat, scores)`."""
        if self.end:
            return self.scores
        results = [self.after(action).outlook(key) for action in self.legal]
        if self.seat is None:
            weighted = list(zip(self.chances, results, strict=True))
            return [sum(chance * it[seat] for chance, it in weighted) for seat in range(3)]
        return max(results, key=lambda scores: key(self.seat, scores))


def against_seat_0(seat, scores):
    return -scores[0] if seat else scores[0]


def for_itself(seat, scores):
    return scores[seat]


@pytest.mark.parametrize(
    ("spec", "turns", "key", "regret"),
    [
        ("alphabeta", (0, 1, None, 0, 2, 0), against_seat_0, 1e-9),
        ("alphabeta(samples=2)", (0, None), against_seat_0, 25),
        ("mcts", (0, 1, 2, 0), for_itself, 25),
        ("mcts", (0, None, 0), for_itself, 5),
    ],
)
def test_the_searches_solve_small_games_of_points(spec, turns, key, regret):
    policy, gaps = player(spec, "points"), []
    for seed in range(12):
        tree = Tree(seed, turns)
        values = [tree.after(action).outlook(key)[0] for action in tree.legal]
        assert max(values) - values[policy.act(tree, arena.Budget())] <= regret
        gaps.append(max(values) - min(values))
    assert max(gaps) > 2 * regret


@pytest.mark.parametrize("search", ["alphabeta", "mcts"])
@pytest.mark.parametrize("leaf", ["none", "pig_lead", BATCH])
def test_a_search_spends_exactly_its_work(search, leaf):
    policy = player(search if leaf == "none" else f"{search}(leaf={leaf})")
    for work in (1, 7, 300):
        budget = arena.Budget(work=work)
        assert policy.act(Table(50, at_stake=5), budget) in ("roll", "hold")
        assert budget.spent == work


@pytest.mark.parametrize("search", ["alphabeta", "mcts"])
def test_a_search_with_a_blend_of_a_batch_passes_its_checks_and_the_audit(search):
    leaf = f"blend(base=scaled(leaf={BATCH}, by=2), extra=pig_lead(stake=0), weight=0.5)"
    report = arena.check(f"{search}(leaf={leaf})", work=40)
    assert report.passed
    assert {line.check: line.status for line in report.checks}["budget audit"] == "ok"


def test_scaled_and_blend_compute_in_any_game():
    table, lead = Table(50, (10, 3), 0, 5), Lead()
    assert arena.load("evaluator", f"scaled(leaf={BATCH}, by=3)").value(table) == pytest.approx(2.4)
    spec = "blend(base=pig_lead, extra=scaled(leaf=pig_lead, by=1000), weight=0.5{})"
    assert arena.load("evaluator", spec.format("")).value(table) == 501 * lead.value(table)
    calibrated = arena.load("evaluator", spec.format(", calibrate=true, game=pig"))
    assert calibrated.value(table) == pytest.approx(1.5 * lead.value(table))
    with pytest.raises(arena.InputError, match=r"add game=\.\.\."):
        arena.load("evaluator", spec.format(", calibrate=true"))


@pytest.mark.parametrize("search", ["alphabeta", "mcts"])
def test_a_batch_evaluator_gets_batches(search):
    policy = player(f"{search}(leaf={BATCH})")
    policy.act(Table(50, at_stake=5), arena.Budget(work=300))
    assert max(policy.leaf.sizes) >= 7


@pytest.mark.parametrize(("leaf", "error"), [("Short", "for each of"), ("endless", "finite")])
def test_a_bad_value_is_refused(leaf, error):
    with pytest.raises(ValueError, match=error):
        player(f'mcts(leaf=python(target="leaves.py:{leaf}"))').act(TABLES[0], arena.Budget())


def test_a_ladder_of_two_evaluators_is_one_command(cli):
    sides = ["alphabeta(leaf=pig_lead)", "alphabeta(leaf=scaled(leaf=pig_lead, by=-1))"]
    words = ["--game", "pig(goal=30)", "--work", 20, "--time", 0.5, "--seeds", "0:16"]
    stages = cli.json("ladder", *sides, *words, "--workers", 1)["stages"]
    assert [each["budget"] for each in stages] == ["20 work a move", "0.5 ms a move"]
    assert stages[0]["match"]["delta"]["lower"] > 0
    assert stages[1]["match"]["candidate"]["work_per_move"] > 0


def test_a_game_with_no_simulator_is_refused_before_play(cli):
    assert "no simulator" in cli("match", "mcts", "random", status=2).stderr
    assert not arena.runs().runs


def test_a_name_that_was_frozen_before_a_search_had_it_still_plays(sql):
    arena.freeze("old", "lowest")
    sql("INSERT INTO frozen SELECT 'alphabeta', kind, fingerprint, spec, recipe, '' FROM frozen")
    result = arena.match("alphabeta", "lowest", workers=1)
    assert result.candidate.fingerprint == result.baseline.fingerprint


@pytest.fixture
def scaffold(cli, install):
    cli("new-plugin", "four", "--kind", "game")
    return lambda old="", new="": install(
        "arena_four", Path("four/arena_four/__init__.py").read_text().replace(old, new)
    )


@pytest.mark.slow
def test_a_new_game_passes_its_own_tests(scaffold):
    scaffold()
    done = subprocess.run([sys.executable, "-m", "pytest", "four"], capture_output=True, text=True)
    assert "4 passed" in done.stdout, done.stdout
    assert_conforms("mcts(leaf=four_leaf)", work=10)


def test_a_simulator_with_other_rules_fails_the_check(scaffold):
    scaffold("self.board.after(actions[self.board.seat])", "self.board.after(self.board.legal[0])")
    [line] = [line for line in arena.check("four").checks if line.status == "failed"]
    assert line.check == "simulator"
    assert "cannot reach" in line.detail


@pytest.mark.parametrize(
    ("spec", "digest"),
    [
        ("alphabeta(leaf=pig_lead, samples=3)", "rhhrhrrrrhrrrrrrrhrrrrrrhrrrrr"),
        ("mcts", "rrrrhrhhhrhrhrhrrrhhhrhhhrrrrr"),
        (f"mcts(leaf={BATCH})", "rrhhhrrrrhrrrrrrrrhrrrrhrrrrrr"),
    ],
)
def test_recorded_play(spec, digest):
    """Their revisions vouch for this."""
    policy = player(spec, stream=1)
    actions = [policy.act(table, arena.Budget(work=60)) for table in TABLES]
    assert "".join(action[0] for action in actions) == digest


GAMBLE = """
    from dataclasses import dataclass

    @dataclass
    class Position:
        '''Seat 0 settles for 3 of 10 points, or plays on. Seat 1 then gives it 6.'''

        bonus: int
        moves: tuple = ()
        seat = property(lambda it: len(it.moves))
        to_act = property(lambda it: [it.seat])
        legal = property(lambda it: ("give",) if it.moves else ("play", "settle"))
        end = property(lambda it: "done" if it.moves[-1:] in [("settle",), ("give",)] else None)

        @property
        def scores(self):
            ends = {("settle",): (3, 7), ("play", "give"): (6, 4 + self.bonus)}
            return ends.get(self.moves, (0, 0))

        def after(self, move): return Position(self.bonus, (*self.moves, move))
        def play(self, actions): self.moves += tuple(actions.values())
        def observe(self, seat=None): return self.simulator()
        def simulator(self): return Position(self.bonus, self.moves)

    class Game:
        seats, scoring = 2, "points"
        def __init__(self, bonus): self.bonus = bonus
        def start(self, seed): return Position(self.bonus)

    def own(position): return 4.0
    def both(position): return [6.0, 4.0 + position.bonus]
"""


@pytest.mark.parametrize("search", ["alphabeta(depth=1, leaf={})", "mcts(simulations=2, leaf={})"])
def test_a_search_allows_for_a_constant_sum_and_otherwise_needs_every_seat_s_value(write, search):
    def first_moves(leaf, bonus):
        game = f'python(target="gamble.py:Game", args={{"bonus": {bonus}}})'
        run = arena.tournament(search.format(leaf), field="self", game=game, seeds=range(2)).run
        return {row["actions"][0][0] for row in arena.export(run)}

    write("gamble.py", GAMBLE)
    own, both = (f'python(target="gamble.py:{name}")' for name in ("own", "both"))
    assert first_moves(own, bonus=0) == first_moves(f"scaled(leaf={both}, by=1)", 9) == {"play"}
    with pytest.raises(arena.InputError, match="a value for each seat"):
        first_moves(own, bonus=9)
