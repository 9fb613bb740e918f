"""Every plot is read back from its geometry, and compared with the exported games."""

import itertools
import math
import re
from collections import defaultdict

import numpy as np
import pytest

import arena
from arena.api.opening import open_store
from arena.design.runs import Run
from arena.judging.tally import sprt_path
from arena.report.plots import plots_of, sprt_plot

GAME = """
import random
from types import SimpleNamespace

import arena


class Race:
    '''Seats run at their own paces, and the game lasts longer the faster that seat 0 is.'''

    def __init__(self, seed, game):
        self.random, self.game, self.end = random.Random(seed), game, None
        self.to_act, self.run, self.left = range(game.seats), [0.0] * game.seats, 2 + seed % 9

    def observe(self, seat):
        return SimpleNamespace(seat=seat, legal=None)

    def play(self, actions):
        self.run = [at + actions[n] + self.random.gauss(0, 3) for n, at in enumerate(self.run)]
        self.left -= 1 / actions[0]
        self.end = "finished" if self.left <= 0 else None

    @property
    def scores(self):
        if self.game.scoring == "points":
            return self.run
        return [float(it == max(self.run)) if self.end else 0.5 for it in self.run]


@arena.revision(1)
class Game:
    max_moves, constant_sum = 24, True

    def __init__(self, seats: int, scoring: str):
        self.seats, self.scoring = seats, scoring

    def start(self, seed):
        return Race(seed, self)


@arena.hookimpl
def arena_games():
    return {"race": Game}
"""
SIDES = [f"{name}=steady(level={level})" for name, level in zip("abc", (1, 2, 3), strict=True)]
FIELD = {"field": "steady(level=2.5)"}


def value_at(axis, percent):
    if axis.log:
        return axis.low * (axis.high / axis.low) ** (percent / 100)
    return axis.low + (axis.high - axis.low) * percent / 100


def near(value, axis):
    return pytest.approx(value, abs=(axis.high - axis.low) / 900)


def corners(plot, mark):
    steps = re.findall(r"H([\d.]+)V([\d.]+)", mark.path)
    return [(value_at(plot.x, float(x)), value_at(plot.y, 100 - float(y))) for x, y in steps]


def drawn(**options):
    board = arena.leaderboard(format="html", **options)
    [table], [exhibits] = board.tables, board.exhibits
    return table, {plot.title.partition(",")[0]: plot for plot in plots_of(table, exhibits)}


def counted_games(name, alone):
    """By block, the games that count for a side, with its seat in each."""
    blocks = defaultdict(list)
    for game in arena.export():
        names = [seat["policy"] for seat in game["seats"]]
        if names.count(name) == 1 or (name in names and not alone):
            blocks[game["seed"], frozenset(names)].append((game, game["seats"][names.index(name)]))
    return list(blocks.values())


@pytest.mark.parametrize(
    ("seats", "scoring", "play", "options"),
    [
        (1, "points", arena.tournament, {}),
        *((2, scoring, arena.tournament, {}) for scoring in ("points", "outcome")),
        *((3, scoring, arena.tournament, {}) for scoring in ("points", "outcome")),
        *((3, scoring, arena.match, {}) for scoring in ("points", "outcome")),
        *((2, scoring, arena.tournament, FIELD) for scoring in ("points", "outcome")),
    ],
)
def test_plots_show_the_stored_games(tables, install, seats, scoring, play, options):
    install("race", GAME)
    sides = SIDES[:2] if play is arena.match else SIDES
    play(*sides, game=f'race(seats={seats}, scoring="{scoring}")', seeds=range(36), **options)
    table, plots = drawn()
    estimates, cost, scores, survival = plots.values()
    for at, row in enumerate(table.policies):
        blocks = counted_games(row.label, alone=play is arena.match)
        games = list(itertools.chain(*blocks))
        means = np.array([np.mean([seat["score"] for _, seat in block]) for block in blocks])
        assert {plot.marks[at].label for plot in (estimates, cost, scores)} == {row.label}

        mark = estimates.marks[at]
        assert value_at(estimates.x, mark.x) == near(row.value, estimates.x)
        assert table.by == "Elo" or row.value == pytest.approx(means.mean())
        [(start, length)] = mark.spans
        ends = [value_at(estimates.x, each) for each in (start, start + length)]
        assert ends == near([row.lower, row.upper], estimates.x)

        seconds, turns = (sum(seat[key] for _, seat in games) for key in ("seconds", "turns"))
        assert value_at(cost.x, cost.marks[at].x) == pytest.approx(1000 * seconds / turns, 0.01)
        assert value_at(cost.y, cost.marks[at].y) == near(row.value, cost.y)

        bars = re.findall(r"M([\d.]+) 100V(\d+)H([\d.]+)", scores.marks[at].path)
        left, top, right = np.array(bars, float).T
        centres = value_at(scores.x, (left + right) / 2)
        nearest = abs(means[:, None] - centres).argmin(axis=1)
        counts, width = (
            np.bincount(nearest),
            value_at(scores.x, right[0]) - value_at(scores.x, left[0]),
        )
        assert abs(means - centres[nearest]).max() < 0.51 * width
        assert len(set(means)) > 9 or centres[nearest] == near(means, scores.x)
        assert 100 - top == pytest.approx((100 * counts / counts.max()).clip(4), abs=0.51)
        assert value_at(scores.x, scores.marks[at].x) == near(np.median(means), scores.x)

        assert {game["end"] for game, _ in itertools.chain(*blocks)} <= {"finished", "cap"}
        lengths = np.array([math.inf if it["end"] == "cap" else it["moves"] for it, _ in games])
        curve = corners(survival, survival.marks[min(at, len(survival.marks) - 1)])
        between = [(x, y) for x, y in curve if abs(x - round(x)) > 0.01]
        assert len(between) > 100
        for moves, share in between:
            assert share == pytest.approx(100 * (lengths > moves).mean(), abs=0.06)


def test_a_game_s_own_panels_show_the_stored_games():
    arena.tournament("lowest", "centre", seeds=range(20))
    _, plots = drawn()
    bars, rates = plots["Where the points came from"], plots["Clears per move"]
    scatter = plots["Score against moves"]
    for bar, rate, dots in zip(bars.marks, rates.marks, scatter.marks, strict=True):
        games = [each for each in arena.export() if each["policy"] == bar.label]
        total = {key: sum(it[key] for it in games) for key in ("score", "clears", "moves")}
        assert value_at(bars.x, sum(bar.spans[-1])) == near(total["score"] / 20, bars.x)
        assert value_at(rates.x, rate.spans[0][1]) == near(
            total["clears"] / total["moves"], rates.x
        )
        xs, ys = np.array(re.findall(r"M([\d.]+) ([\d.]+)", dots.path), float).T
        assert value_at(scatter.x, xs) == near([it["moves"] for it in games], scatter.x)
        assert value_at(scatter.y, 100 - ys) == near([it["score"] for it in games], scatter.y)


def test_a_suite_s_profiles_and_games_show_the_stored_games(toys, write):
    for side, member in itertools.product("ab", range(3)):
        write(f"{side}/{member}.py", f"def act(seen, budget): return {member + (side == 'a') / 2}")
    games = (f'[games.g{n}]\ngame = "dice(length={n})"\nlow = 0\nhigh = {2 * n}' for n in (1, 2))
    sides = (f'[sides.{it}]\npolicy = "{{member}}"\nmembers = "{it}/*.py"' for it in "ab")
    arena.tournament(roster=write("suite.toml", "\n".join([*sides, *games])), seeds=range(8))
    table, plots = drawn()
    members = defaultdict(list)
    for game in arena.export():
        members[game["policy"][0], game["moves"], game["fingerprint"]].append(game["score"])
    assert len(members) == 12
    profiles = plots["Performance profiles"]
    for at, row in enumerate(table.policies):
        own = [(n, np.mean(it)) for (side, n, _), it in members.items() if side == row.label]
        normalised = np.array([mean / (2 * n) for n, mean in own])
        for score, share in corners(profiles, profiles.marks[at]):
            if abs(normalised - score).min() > 1e-3:
                assert share == pytest.approx(100 * (normalised > score).mean(), abs=0.06)
        expected = {f"g{n}": np.mean([it for key, it in own if key == n]) for n in (1, 2)}
        for title, mean in (
            expected | {"Median": np.median([expected["g1"] / 2, expected["g2"] / 4])}
        ).items():
            plot = plots[title]
            assert value_at(plot.x, plot.marks[at].x) == near(mean, plot.x), title


@pytest.mark.parametrize(("game", "bounds"), [("dice", (0, 0.4)), ("duel", (0, 60))])
def test_a_sequential_test_s_path_ends_where_the_test_did(toys, game, bounds):
    result = arena.match("bid(level=0.4)", "bid", game=game, sprt=bounds, seeds=range(2000))
    with open_store(None) as store:
        run = Run.load(store, store.runs.find("latest"))
        plot = sprt_plot("", run, sprt_path(run))
    llr, upper, lower = (corners(plot, mark) for mark in plot.marks)
    assert len(llr) == result.pairs > 10 and llr[-1][0] == near(result.pairs, plot.x)
    assert [lower[-1][1], upper[-1][1]] == near(list(result.sprt.thresholds), plot.y)
    assert llr[-1][1] == near(result.sprt.llr, plot.y)
    fewer = range(result.pairs - 3)
    shorter = arena.match("bid(level=0.4)", "bid", game=game, sprt=bounds, seeds=fewer)
    assert llr[-4][1] == near(shorter.sprt.llr, plot.y)
