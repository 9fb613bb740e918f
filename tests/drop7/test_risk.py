"""Expectimax with objectives, with moves as the reward, and with a limit on risk."""

import math
from types import SimpleNamespace

import pytest

import arena
from arena.drop7 import Position
from arena.testing import assert_conforms
from builtin_policies.plugin import expectimax, fair, scaled
from builtin_policies.searches.risk import is_critical

# The board rises after this move, and column 0 is one short of the top.
BRINK = Position("0000000" + "8000000" * 5 + "8888888", 5, 1)
# The 2 clears in column 1 and opens column 0's cracked cover. Only a 1 or a 7 there makes room.
GAMBLE = Position("8000000" + "8000000" * 4 + "9000000" + "8888888", 2, 1)
TALL = SimpleNamespace(value=lambda position: 1e5 * max(position.heights))
NOTHING = scaled(fair(), 0)


def decide(position, depth=2, samples=5, leaf=None, budget=None, **options):
    policy = expectimax(depth, samples, leaf or fair(), **options)
    return policy.decide(position, budget or arena.Budget())


def objective(spec):
    return arena.load("objective", spec)


@pytest.mark.parametrize("layer", ["root", "last"])
def test_the_mean_as_an_objective_is_the_ordinary_search(positions, layer):
    for position in positions[::12]:
        plain, same = (
            decide(position),
            decide(position, objective=objective("mean"), objective_at=layer),
        )
        assert same.values == pytest.approx(plain.values)
        assert (same.work, same.nodes) == (plain.work, plain.nodes)


def test_an_objective_gets_the_outcomes_of_its_own_layer():
    seen = []

    def note(outcomes):
        seen.append((len(outcomes), outcomes.min()))
        return outcomes.mean()

    position = Position("0" * 42 + "8" * 7, 7, 5)
    options = {"objective": note, "reward": "moves", "root_samples": 4}
    decide(position, 3, 2, NOTHING, **options)
    assert seen == [(4, 1)] * 7 + [(4, 2)] * 7 + [(4, 3)] * 7
    seen.clear()
    decide(position, 3, 2, NOTHING, objective_at="last", **options)
    assert set(seen[:7]) == {(4, 1)} and set(seen[7:]) == {(2, 1)}


def test_objectives_weigh_a_gamble():
    def value(spec):
        return decide(GAMBLE, 1, 7, NOTHING, reward="moves", death=-1, objective=objective(spec))

    assert value("mean").values[1] == pytest.approx(2 / 7)
    assert value("worst").values[1] == 0
    assert value("mix(of=[mean, quantile(q=1)], weights=[7, 2])").values[1] == pytest.approx(4)
    assert value("mean").column == 1


@pytest.mark.parametrize(
    ("rows", "rise", "levels"),
    [
        (["8000000"] * 3 + ["7777777"] * 2, 5, []),  # high, but with 17 cells and few covers
        (["8000000"] * 3 + ["7777777"] * 1 + ["7777788"], 1, []),
        (["8000000"] * 3 + ["7777777"] * 1 + ["7777888"], 1, ["early"]),  # 6 - 1.4 covers
        (["7000000"] * 2 + ["7777777"] * 3, 5, ["early"]),  # 23 cells
        (["7000000"] * 3 + ["7777777"] * 3, 5, ["early", "late"]),
        (["8888888"] * 4, 1, []),  # crowded, but low
    ],
)
def test_critical_positions(rows, rise, levels):
    position = Position("".join(rows).rjust(49, "0"), 3, rise)
    for level in ("early", "late"):
        assert is_critical(position, level) == (level in levels)
        values = decide(position, 1, objective=lambda outcomes: 42, critical=level).values
        assert values == ([42] * 7 if level in levels else decide(position, 1).values)


@pytest.mark.parametrize("layer", ["root", "last"])
def test_an_objective_never_sees_a_batch_leaf_s_placeholders(positions, layer):
    def logarithmic(outcomes):
        return sum(map(math.log, outcomes))

    single = SimpleNamespace(value=lambda position: 100 + sum(position.heights))
    batched = SimpleNamespace(values=lambda batch: 100 + (batch.boards > 0).sum(axis=(1, 2)))
    options = {"objective": logarithmic, "objective_at": layer, "max_risk": 0.5}
    for position in positions[:4]:
        expected = decide(position, leaf=single, **options).values
        assert decide(position, leaf=batched, **options).values == expected


@pytest.mark.parametrize("answer", [math.nan, None, [1.0], "much"])
def test_bad_objectives(answer):
    with pytest.raises(ValueError, match="objective must return one finite number"):
        decide(BRINK, objective=lambda outcomes: answer)


def test_counting_moves_ignores_points_and_ends_at_death():
    ten = SimpleNamespace(value=lambda position: 10)
    assert decide(BRINK, 1, leaf=ten, reward="moves").values == [1] + [11] * 6
    assert decide(BRINK, 2, leaf=ten, reward="moves", death=-5).values == [-4] + [12] * 6


def test_a_leaf_in_moves_draws_no_warning_when_moves_count():
    lifetime = SimpleNamespace(value=lambda position: 20 - sum(position.heights) / 3)
    assert expectimax(leaf=lifetime, reward="moves").warnings == []
    assert expectimax(leaf=lifetime).warnings != []


def test_warnings_are_worked_out_once():
    asked = []
    policy = expectimax(leaf=SimpleNamespace(value=lambda position: asked.append(position) or 0))
    assert policy.warnings
    asked.clear()
    assert policy.warnings and not asked


@pytest.mark.parametrize("mirror", [False, True])
def test_a_limit_on_risk_overrules_the_mean(mirror):
    # A drop on the tall column pleases the leaf, and is fatal one move later.
    position, tall = Position(BRINK.board, 5, 2), 0
    if mirror:
        position, tall = position.mirror(), 6
    assert decide(position, 1, leaf=TALL).column == tall
    assert decide(position, 1, leaf=TALL, max_risk=0).column == tall
    assert decide(position, 1, leaf=TALL, max_risk=1, risk_depth=2).column == tall
    safe = decide(position, 1, leaf=TALL, max_risk=0.1, risk_depth=2)
    assert safe.column != tall
    assert [value is None for value in safe.values] == [column == tall for column in range(7)]


def test_with_no_column_under_the_limit_the_safest_is_played():
    assert decide(GAMBLE, 1, 7, NOTHING, death=1e6).column != 1
    assert decide(GAMBLE, 1, 7, NOTHING, death=1e6, max_risk=0.01).column == 1


@pytest.mark.parametrize("work", [0, 1, 30, 700])
def test_all_the_options_share_one_work_budget(positions, work):
    budget = arena.Budget(work=work)
    options = {"objective": objective("worst"), "max_risk": 0.1, "risk_depth": 6}
    assert decide(positions[20], 3, budget=budget, **options).column in positions[20].legal
    assert budget.spent == work


@pytest.mark.parametrize("layer", ["root", "last"])
def test_time_stops_all_the_options(positions, layer):
    batched = SimpleNamespace(values=lambda batch: batch.next)
    options = {"objective": objective("worst"), "objective_at": layer, "max_risk": 0.1}
    found = decide(
        positions[5], 30, 5, batched, arena.Budget(time_ms=20), max_work=10**18, **options
    )
    assert found.completed_depth < 30


@pytest.mark.parametrize("options", ['critical="late"', 'objective_at="last"', "risk_depth=2"])
def test_an_option_that_would_do_nothing_is_refused(options):
    with pytest.raises(ValueError, match="Add one"):
        arena.load("policy", f"expectimax({options})")


def test_the_options_pass_the_contract_checks():
    assert_conforms('expectimax(depth=2, objective=cvar(tail=0.4), critical="early", max_risk=0.1)')
