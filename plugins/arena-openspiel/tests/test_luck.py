"""Luck in OpenSpiel's games, against a plain AIVAT and exact values from the whole tree."""

import functools
import itertools
import json
import math

import numpy as np
import pyspiel
import pytest

import arena

LEDUC, KUHN = "openspiel:leduc_poker", "openspiel:kuhn_poker"
GAME = pyspiel.load_game("leduc_poker")
PLAYERS = """
    import json
    import random

    class Stating:
        def __init__(self, table):
            self.table = json.loads(open(table).read())

        def probabilities(self, view):
            return dict(self.table[view.information_state_string])

    class Silent:
        "The same play, by draws that the two games of a pair do not share."

        def __init__(self, table, salt=0):
            self.table, self.salt = json.loads(open(table).read()), salt

        def reset(self, seat):
            self.random = random.Random(f"{seat.stream} {self.salt}")

        def act(self, view, budget):
            actions, chances = zip(*self.table[view.information_state_string])
            return self.random.choices(actions, chances)[0]
"""
# CFR+ after 300 iterations against each: its mean, and the deviation a game of pairs that are raw,
# less chance by random play's values, less chance by self-play's, and less choices too.
EXACT = {
    "cfr300": (0, 2.0800, 1.7112, 1.4853, 0),
    "caller": (0.690974, 4.0391, 3.6556, 3.4409, 2.4431),
    "uniform": (0.711070, 3.5262, 3.0056, 2.9236, 1.7332),
}
WAYS = [(None, False), ("uniform", False), ("cfr300", False), ("cfr300", True)]


@functools.cache
def tables():
    solver, found = pyspiel.CFRPlusSolver(GAME), {}
    for iteration in range(1, 301):
        solver.evaluate_and_update_policy()
        if iteration in (30, 300):
            found[f"cfr{iteration}"] = solver.tabular_average_policy().policy_table()
    legal = {state: [action for action, _ in row] for state, row in found["cfr30"].items()}
    for name, actions in (("uniform", {0, 1, 2}), ("caller", {1, 2})):
        kept = {state: [it for it in row if it in actions] for state, row in legal.items()}
        found[name] = {state: [(it, 1 / len(row)) for it in row] for state, row in kept.items()}
    return found


@pytest.fixture
def side(write):
    write("players.py", PLAYERS)

    def side(table, states=True, **args):
        write(f"{table}.json", json.dumps(tables()[table]))
        target, args = "Stating" if states else "Silent", {"table": f"{table}.json"} | args
        return f'python(target="players.py:{target}", args={json.dumps(args)})'

    return side


def choices(state, table):
    if state.is_chance_node():
        return state.chance_outcomes()
    return tables()[table][state.information_state_string()]


@functools.cache
def state_of(history):
    return state_of(history[:-1]).child(history[-1]) if history else GAME.new_initial_state()


@functools.cache
def value(history, model):
    if (state := state_of(history)).is_terminal():
        return state.returns()[0]
    return sum(p * value((*history, action), model) for action, p in choices(state, model))


def adjusted(history, seats, model, with_choices):
    """Seat 0's score, less the luck of each step."""
    score = state_of(history).returns()[0]
    for at in range(len(history) if model else 0):
        if (state := state_of(history[:at])).is_chance_node() or with_choices:
            options = choices(state, seats[max(state.current_player(), 0)])
            expected = sum(p * value((*history[:at], action), model) for action, p in options)
            score -= value(history[: at + 1], model) - expected
    return score


def endings(history, board, seats):
    if (state := state_of(history)).is_terminal():
        return [(1, history)]
    is_deal = state.is_chance_node()
    options = [(board, 1)] if is_deal else choices(state, seats[state.current_player()])
    return [(p * q, end) for it, p in options for q, end in endings((*history, it), board, seats)]


def exact_figures(opponent, way):
    means, variances = [], []
    for *cards, board in itertools.permutations(range(6), 3):
        mean = variance = 0
        for sign, seats in ((1, ("cfr300", opponent)), (-1, (opponent, "cfr300"))):
            weights, ends = zip(*endings(tuple(cards), board, seats), strict=True)
            scores = sign * np.array([adjusted(end, seats, *way) for end in ends])
            mean += (own := scores @ weights)
            variance += (scores - own) ** 2 @ weights
        means.append(mean)
        variances.append(variance)
    return np.mean(means) / 2, math.sqrt((np.mean(variances) + np.var(means)) / 2)


def history_of(row, game):
    episode = game.start(row["seed"])
    for action in row["actions"]:
        episode.play({int(seat): it for seat, it in action.items()})
    return tuple(episode.simulator().state.history())


def variance_left(result):
    return (result.adjusted_delta.sd / result.delta.sd) ** 2


def assert_mean_is(delta, count, expected):
    assert abs(delta.mean - expected) <= 3.3 * delta.sd / math.sqrt(count) + 2e-6  # as rounded


@pytest.mark.slow
@pytest.mark.xdist_group("leduc")
@pytest.mark.parametrize("opponent", EXACT)
def test_leduc_has_the_exact_means_and_deviations(side, opponent):
    game, (mean, *deviations) = arena.load("game", LEDUC), EXACT[opponent]
    for (model, states), deviation in zip(WAYS, deviations, strict=True):
        assert exact_figures(opponent, (model, states)) == pytest.approx(
            (mean, deviation), abs=2e-4
        )
        if not model:
            continue
        salt = {} if states else {"salt": 1}
        sides = {"a": side("cfr300", states), "b": side(opponent, states, **salt)}
        result = arena.match(
            *(f"{name}={spec}" for name, spec in sides.items()),
            game=LEDUC,
            seeds=range(200 if states else 3000),
            luck_model=f"rollouts(policy={side(model)})",
            luck_fit=False,
        )
        assert_mean_is(result.adjusted_delta, result.pairs, 2 * mean)
        if not states:  # The draws that Arena makes are shared by a pair, unlike the table's.
            assert result.adjusted_delta.sd / math.sqrt(2) == pytest.approx(deviation, rel=0.06)
        for row in list(arena.export(result.run))[::20]:
            seats = ["cfr300", opponent][:: 1 if row["policy"] == "a" else -1]
            expected = adjusted(history_of(row, game), seats, model, states)
            assert row["adjusted_score"] == pytest.approx(expected, abs=1e-9)


@pytest.mark.slow
@pytest.mark.xdist_group("leduc")
@pytest.mark.parametrize(
    "model",
    [
        "def value(view): return 20 * (-1) ** len(view.information_state_string)",
        """
        class Peeks:
            reads_hidden = True

            def value(self, whole):
                return [whole.state.history()[0] ** 2, -9]
        """,
    ],
)
def test_a_bad_model_widens_the_bounds_and_leaves_the_mean(side, write, model):
    write("bad.py", model)
    options = {"game": LEDUC, "seeds": range(2500), "luck_model": "bad.py", "luck_fit": False}
    result = arena.match(side("cfr300"), side("caller"), **options)
    assert variance_left(result) > 1.5
    assert_mean_is(result.adjusted_delta, result.pairs, 2 * EXACT["caller"][0])


@pytest.mark.slow
@pytest.mark.xdist_group("leduc")
@pytest.mark.parametrize(
    ("opponent", "stating", "most"),
    [("uniform", 0, 0.8), ("caller", 1, 0.8), ("caller", 2, 0.01), ("cfr30", 2, 0.001)],
)
def test_with_no_model_little_variance_is_left(side, opponent, stating, most):
    sides = side("cfr300", stating > 0), side(opponent, stating > 1)
    result = arena.match(*sides, game=LEDUC, seeds=range(2500), luck=True)
    print(opponent, stating, variance_left(result))
    assert variance_left(result) <= most
    if opponent in EXACT:
        assert_mean_is(result.adjusted_delta, result.pairs, 2 * EXACT[opponent][0])


BETS = """
    class Bets:
        def __init__(self, bluff):
            self.bluff = bluff

        def probabilities(self, view):
            bet = 1 if view.information_state_string[0] == "2" else self.bluff
            return {0: 1 - bet, 1: bet}
"""


@pytest.fixture
def bets(write):
    write("bets.py", BETS)
    return lambda bluff: f'python(target="bets.py:Bets", args={{"bluff": {bluff}}})'


def test_an_inconclusive_report_points_to_luck_which_then_decides(bets):
    sides, options = (bets(0.6), bets(0.4)), {"game": KUHN, "seeds": range(500)}
    raw = arena.match(*sides, **options)
    assert raw.verdict == "inconclusive" and raw.luck_may_help
    assert "--luck would" in str(raw)
    result = arena.match(*sides, **options, luck=True)
    assert result.delta == raw.delta and not result.luck_may_help
    assert result.verdict != "inconclusive" and variance_left(result) < 0.1
    assert arena.verify().passed


@pytest.mark.parametrize(
    "game", ["kuhn_poker(players=3)", "goofspiel(num_cards=4)", "pig(winscore=8)", "tic_tac_toe"]
)
def test_luck_has_mean_zero_in_each_kind_of_game_with_any_number_of_workers(write, game):
    write("first.py", "def act(view): return view.legal[0]")
    options = {"game": f"openspiel:{game}", "luck_model": "rollouts(steps=300)", "luck_fit": False}
    rows = []
    for workers, db in ((1, "one.db"), (2, "two.db")):
        arena.match("random", "first.py", seeds=range(80), workers=workers, db=db, **options)
        rows.append(list(arena.export(db=db)))
    one, two = ([[it["adjusted_score"] for it in row["seats"]] for row in each] for each in rows)
    assert one == two
    luck = np.array([[it["score"] for it in row["seats"]] for row in rows[0]]) - one
    assert luck.std() > 0.05
    assert (abs(luck.mean(axis=0)) < 4 * luck.std(axis=0) / math.sqrt(80)).all()
    assert luck.sum(axis=1) == pytest.approx(0, abs=1e-6)


@pytest.mark.slow
def test_tests_of_elo_and_ratings_have_luck_taken_out(write):
    holds = "def act(it): return it.legal[-(int(it.observation_string.split()[5]) > {})]"
    write("bold.py", holds.format(5))
    write("meek.py", holds.format(0))
    options = {"game": "openspiel:pig(winscore=8)", "luck": True}
    result = arena.match("bold.py", "random", sprt=(0, 40), **options)
    assert result.verdict == "pass" and result.sprt.method == "betting"
    with pytest.raises(arena.InputError, match="Leave out --model"):
        arena.match("bold.py", "random", sprt=(0, 5), model="normalized", **options)
    sides = "bold.py", "random", "meek.py"
    widths = []
    for luck in (False, True):
        run = arena.tournament(*sides, seeds=range(120), **options | {"luck": luck}).run
        first = arena.leaderboard(run).tables[0].policies[0]
        widths.append(first.upper - first.lower)
    assert widths[1] < 0.9 * widths[0]
    assert arena.verify().passed


@pytest.mark.slow
def test_where_no_luck_is_left_a_few_games_decide_and_equals_never_differ(bets, write):
    options = {"game": KUHN, "seeds": range(12), "luck": True}
    close = arena.match(bets(0.4), bets(0.401), **options)
    assert close.verdict == "pass" and close.adjusted_delta.assumed.source == "exact"
    assert arena.match(bets(0.4), bets(0.40), **options).verdict == "inconclusive"
    assert arena.match(bets(0.4), bets(0.4 + 1e-13), **options).verdict == "inconclusive"
    for rule in ({"on_fault": "forfeit"}, {"max_moves": 2}):
        result = arena.match(bets(0.4), bets(0.401), **options, **rule)
        assert result.verdict == "inconclusive"
    assert arena.verify().passed


@pytest.mark.slow
def test_every_game_that_lists_its_chance_can_have_its_luck_measured(warm):
    measured = 0
    for kind in pyspiel.registered_games():
        is_listed = kind.chance_mode == pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC
        if (
            kind.default_loadable
            and is_listed
            and not kind.short_name.startswith(("mfg", "crossword"))
        ):
            options = {"game": f"openspiel:{kind.short_name}", "seeds": range(1)}
            model = "rollouts(steps=16)"
            result = arena.tournament(
                "a=random", "b=random", luck_model=model, max_moves=12, **options
            )
            assert not result.failures, (kind.short_name, result.failures[0].message)
            measured += 1
    assert measured > 40


def test_probabilities_that_depend_on_the_past_are_caught(write):
    write(
        "moody.py",
        """
        class Moody:
            def reset(self, seat):
                self.moves = 0

            def probabilities(self, view):
                self.moves += 1
                return {view.legal[-(self.moves > 1)]: 1}
        """,
    )
    result = arena.match("moody.py", "random", game="openspiel:tic_tac_toe", luck=True)
    assert result.verdict == "invalid" and "observation alone" in result.failures[0].message


@pytest.mark.slow
def test_the_check_of_a_game_tests_its_luck():
    lines = {line.check: line for line in arena.check(LEDUC, kind="game").checks}
    assert lines["luck"].status == "ok" and "under a bad model" in lines["luck"].detail
