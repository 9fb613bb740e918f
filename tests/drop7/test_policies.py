"""The bundled policies, and expectimax with every kind of evaluator."""

import math
import time
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

import arena
from arena.drop7 import Position, Rules
from builtin_policies.plugin import expectimax, fair, random, scaled


class Single:
    def __init__(self, function):
        self.value = function


class Batched:
    """The same function of one position, behind the batch interface."""

    def __init__(self, function):
        self.function = function
        self.sizes = []

    def values(self, batch):
        self.sizes.append(len(batch))
        return [
            self.function(Position("".join(map(str, board.flat)), disc, rise))
            for board, disc, rise in zip(batch.boards, batch.next, batch.rise, strict=True)
        ]


def decided(policy, position, **limits):
    budget = arena.Budget(**limits)
    decision = policy.decide(position, budget)
    assert budget.spent == decision.work
    return decision.column, decision.values, decision.completed_depth, decision.work


@pytest.mark.parametrize("work", [None, 0, 10, 500, 2600])
@pytest.mark.parametrize("wrap", [Single, Batched])
def test_python_evaluators_play_as_compiled_ones(positions, wrap, work):
    compiled, python = expectimax(2, 5, fair()), expectimax(2, 5, wrap(fair().value))
    for position in positions[::7]:
        assert decided(python, position, work=work) == decided(compiled, position, work=work)


@pytest.mark.parametrize("wrap", [Single, Batched])
def test_scaled_multiplies_any_evaluator(positions, wrap):
    small = wrap(lambda position: fair().value(position) / 4)
    assert scaled(small, 4).value(positions[9]) == fair().value(positions[9])
    leaf = fair()
    small = wrap(lambda position: leaf.value(position) / 4)
    assert decided(expectimax(2, 3, scaled(small, 4)), positions[9]) == decided(
        expectimax(2, 3, fair()), positions[9]
    )


def test_batches_are_large_and_may_be_several(positions):
    batched = Batched(fair().value)
    assert decided(expectimax(3, 7, batched), positions[12]) == decided(
        expectimax(3, 7, fair()), positions[12]
    )
    assert len(batched.sizes) > 1
    assert min(batched.sizes[:-1]) > 10_000


def test_an_evaluator_may_change_between_decisions(positions):
    bias = [0.0]
    policy = expectimax(1, 1, Single(lambda position: bias[0]))
    before = decided(policy, positions[0])[1]
    bias[0] = 5.0
    assert decided(policy, positions[0])[1] == [value + 5 for value in before]


@pytest.mark.parametrize("answer", [3, np.float32(3), np.int8(3), np.array(3.0)])
def test_any_kind_of_number_is_a_value(positions, answer):
    assert scaled(Single(lambda position: answer), 2).value(positions[0]) == 6


@pytest.mark.parametrize("answer", [math.nan, -math.inf, None, "3", [1.0], np.ones(1), 10**400, 1j])
def test_bad_single_values(positions, answer):
    with pytest.raises(ValueError, match=r"value must return one finite number.*Position"):
        decided(expectimax(1, 1, Single(lambda position: answer)), positions[0])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (lambda batch: np.zeros((len(batch), 1)), r"not shape \(\d+, 1\)"),
        (lambda batch: 0.0, r"not shape \(\)"),
        (lambda batch: None, "array of numbers"),
        (lambda batch: [[1], [1, 2]], "cannot read"),
        (lambda batch: np.full(len(batch), np.inf), r"gave inf for board \d{49}"),
    ],
)
def test_bad_batch_values(positions, values, message):
    with pytest.raises(ValueError, match=message):
        decided(expectimax(1, 1, SimpleNamespace(values=values)), positions[0])


@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize("by", [1e308, -1e308])
def test_values_that_overflow(positions, depth, by):
    with pytest.raises(ValueError, match="too large"):
        decided(expectimax(depth, 5, scaled(fair(), by)), positions[0])


def test_bad_components():
    with pytest.raises(ValueError, match="not an evaluator"):
        expectimax(leaf=object())
    with pytest.raises(ValueError, match="roughness must be a finite"):
        fair(roughness=math.nan)


def test_weights_are_parameters(positions):
    position = positions[20]
    for name, feature in fair().features(position).items():
        change = fair(**{name: 2.0}).value(position) - fair(**{name: 1.0}).value(position)
        assert change == pytest.approx(feature, abs=1e-6)


def test_the_lower_work_limit_holds(positions):
    for max_work, work in [(100, 3000), (3000, 100), (100, None)]:
        policy = expectimax(3, 5, fair(), max_work)
        assert decided(policy, positions[5], work=work)[2:] == (1, 100)


@pytest.mark.parametrize("limits", [{"time_ms": 20}, {"clock_ms": 400, "increment_ms": 5}])
@pytest.mark.parametrize("wrap", [Single, Batched])
def test_time_stops_a_search_that_would_never_end(positions, wrap, limits):
    policy = expectimax(30, 5, wrap(fair().value), max_work=10**18)
    column, values, depth, _ = decided(policy, positions[5], **limits)
    assert depth < 30
    if depth:  # On a stalled machine, not even depth 1 need finish.
        assert (column, values) == decided(expectimax(depth, 5, fair()), positions[5])[:2]


def test_time_is_checked_between_slow_leaves(positions):
    calls = []
    policy = expectimax(2, 5, Single(lambda position: calls.append(time.sleep(0.01)) or 0.0))
    assert policy.act(positions[5], arena.Budget(time_ms=5)) in positions[5].legal
    assert len(calls) <= 5


def test_the_search_takes_the_rise_bonus_from_its_seat():
    position = Position("0" * 42 + "8" * 7, 4, 1)
    policy = expectimax(1, 5, fair())
    usual = decided(policy, position)[1]
    policy.reset(arena.Seat(rules=Rules(7000)))
    assert decided(policy, position)[1] == pytest.approx([value - 10_000 for value in usual])


def test_a_leaf_too_small_to_matter_draws_a_warning():
    chance = Single(lambda position: 1 - sum(position.heights) / 49)
    (warning,) = expectimax(leaf=chance).warnings
    assert "scaled(" in warning
    assert expectimax(leaf=scaled(chance, 100_000)).warnings == []
    assert expectimax(leaf=Single(lambda position: -50 * max(position.heights))).warnings == []
    assert expectimax(leaf=fair()).warnings == []


def draws(stream, observation, rules=None):
    policy = random()
    policy.reset(arena.Seat(stream=stream, rules=rules))
    return [policy.act(observation, arena.Budget()) for _ in range(3000)]


def test_random_is_uniform_and_follows_its_stream():
    observation = SimpleNamespace(legal=["a", "b", "c"])
    assert draws(2**64 - 1, observation) == draws(2**64 - 1, observation) != draws(1, observation)
    assert sorted(Counter(draws(1, observation)).values()) == pytest.approx([1000] * 3, abs=90)


def test_random_falls_back_on_the_rules():
    assert set(draws(1, np.zeros(4), SimpleNamespace(random_action=lambda: 0.5))) == {0.5}
    with pytest.raises(ValueError, match="random_action"):
        draws(1, np.zeros(4))
