"""The compiled tables and update rules, against plain ones written from their definitions."""

from collections import defaultdict

import numpy as np
import pytest
from safetensors.numpy import load_file

import arena
from arena.drop7 import Position, Rules
from arena.drop7.lowlevel.bits import canonical
from arena.drop7.position import unpack
from builtin_policies.learned import plugin
from builtin_policies.learned.native.lines import LineTables
from builtin_policies.learned.native.tables import NTuple
from builtin_policies.learned.native.updates import Coherence
from builtin_policies.learned.ntuple import Recipe, Trainee


def boxes(height, width):
    return [(r, c, height, width) for r in range(8 - height) for c in range(8 - width)]


def pattern(position, row, column, height, width, order="C"):
    digits = min(position.board, position.mirror().board)
    cells = np.array(list(digits)).reshape(7, 7)[row : row + height, column : column + width]
    return int("".join(cells.ravel(order)))


def window_entries(position):
    windows = boxes(1, 4) + boxes(4, 1) + boxes(2, 2)
    return [(at, position.rise - 1, pattern(position, *box)) for at, box in enumerate(windows)]


def shared_entries(position):
    tables = [("lying", c) for _, c, *_ in boxes(1, 4)]
    tables += [("standing", r) for r, *_ in boxes(4, 1)]
    tables += [("square", r % 3, c % 3) for r, c, *_ in boxes(2, 2)]
    return [(tables[window], *rest) for window, *rest in window_entries(position)]


def line_entries(position):
    patterns = [pattern(position, *box) for box in boxes(1, 7) + boxes(3, 2)]
    patterns += [pattern(position, *box, order="F") for box in boxes(2, 3)]
    keys = [table * 10**7 + each for table, each in enumerate(patterns)]
    return keys + [
        (67 + 5 * column + position.rise - 1) * 10**7 + pattern(position, *box)
        for column, box in enumerate(boxes(7, 1))
    ]


def afterstate(position):
    board, _, rise = unpack(position)
    return canonical(board), rise


def test_the_bundled_value_is_the_sum_of_its_windows(positions):
    tables = load_file(plugin.BUNDLED_NTUPLE)["weights"]
    points, moves = arena.load("evaluator", "ntuple"), arena.load("evaluator", "lifetime")
    for position in positions:
        expected = sum(float(tables[entry]) for entry in window_entries(position))
        assert moves.value(position) == pytest.approx(expected, abs=1e-4)
        assert points.value(position) == pytest.approx(3400 * moves.value(position))


def test_a_line_value_is_the_sum_of_its_tuples(positions, lines_file):
    saved = load_file(lines_file)
    weights = dict(zip(saved["keys"].tolist(), saved["weights"].tolist(), strict=True))
    network = plugin.ntuple(lines_file)
    totals = [sum(weights.get(key, 0) for key in line_entries(each)) for each in positions]
    assert len(set(totals)) > 100
    assert [network.value(each) for each in positions] == pytest.approx(
        [17_000 * (20 + total) for total in totals], abs=0.01
    )


def test_values_ignore_mirroring_and_the_disc_but_not_the_phase(positions, lines_file):
    for network in (plugin.ntuple(), plugin.ntuple(lines_file)):
        for each in positions:
            assert network.value(each.mirror()) == network.value(each)
            assert network.value(Position(each.board, 7, each.rise)) == network.value(each)
        phases = {network.value(Position(positions[2].board, 1, rise)) for rise in range(1, 6)}
        assert len(phases) == 5


@pytest.mark.parametrize("shared_only", [False, True])
def test_monte_carlo(positions, shared_only):
    trainee = Trainee(Recipe("original", "monte-carlo", "moves", 0.1, 0, 0))
    trainee.tables.shared_only = shared_only
    weights = defaultdict(float)

    def entries(position):
        return shared_entries(position) + ([] if shared_only else window_entries(position))

    def value(position):
        return sum(weights[entry] for entry in entries(position))

    for game, capped in ((positions[1:9], False), (positions[3:20], True)):
        played = [value(each) for each in game]
        for move, position in enumerate(game):
            trainee.learner.reached(1.0, *afterstate(position))
            remaining = len(game) - move - capped
            for entry in (active := entries(position)):
                weights[entry] += 0.1 * (remaining - played[move]) / len(active)
        trainee.learner.ended(0.0 if capped else 1.0, capped)
    assert value(positions[3]) > 1
    for position in positions[:60]:
        assert trainee.network.value(position) == pytest.approx(value(position), abs=1e-3)


@pytest.mark.parametrize(
    ("layout", "entries"),
    [("lines", line_entries), ("original", lambda p: shared_entries(p) + window_entries(p))],
)
def test_temporal_coherence(positions, layout, entries):
    trainee = Trainee(Recipe(layout, "td", "score", 0.5, 0, 0))
    weights, errors, sizes = defaultdict(float), defaultdict(float), defaultdict(float)

    def value(position):
        return 20 + sum(weights[entry] for entry in entries(position))

    def learn(position, target):
        error = max(-30, min(30, target - value(position)))
        for entry in (active := entries(position)):
            coherence = abs(errors[entry]) / sizes[entry] if sizes[entry] else 1
            weights[entry] += 0.5 * coherence * error / len(active)
            errors[entry] += error
            sizes[entry] += abs(error)

    # Enough boards for the hash table to double, and a reward large enough to be clipped.
    for game, capped in (
        (positions[1:80], True),
        (positions[1:30], False),
        (positions[5:9], False),
    ):
        for move, position in enumerate(game):
            reward = 100.0 if move == 3 else float(move % 2)
            trainee.learner.reached(reward, *afterstate(position))
            if move:
                learn(game[move - 1], reward + value(position))
        trainee.learner.ended(0.25, capped)
        if not capped:
            learn(game[-1], 0.25)
    for position in positions[:90]:
        assert trainee.network.value(position) == pytest.approx(value(position), abs=0.02)


def test_a_full_hash_table_stops_growing_and_goes_on_learning(positions):
    tables = LineTables(2, 1024, 2048)
    network = NTuple(tables, 20.0, 1.0, ())
    learner = Coherence(network, 0.0, 1 / 17_000, 2000, 1.0, 30.0)
    for seed in range(20):
        learner.play(seed)
    before = network.value(positions[1])
    learner.play(20)
    assert (tables.used, len(tables.cells)) == (2048 * 7 // 8, 2048 * 4)
    assert network.value(positions[1]) != before


@pytest.mark.parametrize("layout", ["original", "lines"])
def test_self_play_is_greedy(positions, layout):
    trainee, rules, checked = Trainee(Recipe(layout, "td", "score", 1.0, 0, 0)), Rules(), 0
    for number in range(100):
        trainee.play(number, number)
    for position in positions:
        outcomes = {c: [rules.play(position, c, seed=s) for s in range(9)] for c in position.legal}
        if all(len({each.position.board for each in tried}) == 1 for tried in outcomes.values()):
            worth = {
                column: each.points / 17_000 + (not each.end) * trainee.network.value(each.position)
                for column, (each, *_) in outcomes.items()
            }
            chosen = trainee.learner.choose(*unpack(position))
            assert worth[chosen] == pytest.approx(max(worth.values()), abs=1e-9)
            checked += 1
    assert checked > 30
