"""The phase leaves' parameters, and blends."""

import math
import statistics
from types import SimpleNamespace

import pytest

import arena
from arena.drop7 import Position
from arena.testing import assert_conforms
from builtin_policies.evaluators.calibration import random_positions
from builtin_policies.plugin import blend, expectimax, fair, phase_horizon, phase_residual, scaled

CELLS = {
    "compiled": lambda: fair(
        **dict.fromkeys(fair().features(Position("0" * 49, 1, 1)), 0)
        | dict.fromkeys(["solid_cells", "cracked_cells", "numbered_cells"], 1)
    ),
    "plain": lambda: SimpleNamespace(value=lambda position: sum(position.heights)),
    "batch": lambda: SimpleNamespace(values=lambda batch: (batch.boards > 0).sum(axis=(1, 2))),
}


def decision(leaf, position):
    return expectimax(2, 3, leaf).decide(position, arena.Budget())


@pytest.mark.parametrize("factory", [phase_horizon, phase_residual])
def test_each_phase_weight_is_a_parameter(positions, factory):
    for position in positions[20:30]:
        for name, feature in phase_residual().features(position).items():
            change = factory(**{name: 1}).value(position) - factory(**{name: 0}).value(position)
            assert change == pytest.approx(feature, abs=1e-6)


def test_sums_and_convex_mixes(positions):
    for position in positions[::9]:
        base, extra = fair().value(position), phase_horizon().value(position)
        assert blend(fair(), phase_horizon(), -2).value(position) == base - 2 * extra
        mixed = blend(fair(), phase_horizon(), 0.25, "convex")
        assert mixed.value(position) == 0.75 * base + 0.25 * extra
        assert list(mixed.features(position).values()) == [base, extra, 0.75, 0.25]


@pytest.mark.parametrize("extra", CELLS)
@pytest.mark.parametrize("base", CELLS)
def test_any_two_kinds_of_evaluator_blend_alike(positions, base, extra):
    mixed = blend(CELLS[base](), CELLS[extra](), -301, calibrate=True)
    expected = scaled(CELLS["compiled"](), -300)
    for position in positions[::20]:
        assert decision(mixed, position).values == decision(expected, position).values


def test_calibration_gives_the_extra_the_spread_of_the_base():
    base, mixed = fair(), blend(fair(), CELLS["batch"](), 0.5, calibrate=True, calibration_games=5)
    assert mixed.trained_on == (range(0x1D700000, 0x1D700005),)
    assert blend(fair(), fair(), 0.5).trained_on == ()
    sample = random_positions(mixed.trained_on[0])
    added = statistics.pstdev(mixed.value(at) - base.value(at) for at in sample)
    assert added == pytest.approx(0.5 * statistics.pstdev(map(base.value, sample)))


def test_a_tie_break_overturns_only_gaps_under_its_weight(positions):
    changed = 0
    tall = SimpleNamespace(value=lambda position: 1e9 * max(position.heights))
    leaf = blend(fair(), tall, 20_000, "tie_break")
    for position in positions:
        plain, column = decision(fair(), position), decision(leaf, position).column
        assert plain.values[plain.column] - plain.values[column] < 20_000
        changed += column != plain.column
    assert changed > 3


def test_a_tie_break_settles_exact_ties():
    position = Position("0" * 35 + "0000008" + "8" * 7, 7, 5)
    tall = SimpleNamespace(value=lambda position: max(position.heights))
    flat = scaled(fair(), 0)
    assert expectimax(1, 1, flat).act(position, arena.Budget()) == 3
    assert expectimax(1, 1, blend(flat, tall, 1, "tie_break")).act(position, arena.Budget()) == 6


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ('blend(base=fair, extra=fair, weight=1.5, form="convex")', "from 0 to 1"),
        ('blend(base=fair, extra=fair, weight=-1, form="tie_break")', "0 or more"),
        ("blend(base=fair, extra=scaled(leaf=fair, by=0), weight=1, calibrate=true)", "no scale"),
        ("blend(base=scaled(leaf=fair, by=1e308), extra=fair, weight=1, calibrate=true)", "large"),
        ('phase_horizon(weights="safe")', "weights"),
    ],
)
def test_bad_specs(spec, message):
    with pytest.raises(ValueError, match=message):
        arena.load("evaluator", spec)


def test_weights_are_finite():
    with pytest.raises(ValueError, match="low_cap_load must be a finite"):
        phase_residual(low_cap_load=math.inf)


def test_a_blend_passes_the_contract_checks():
    assert_conforms("blend(base=phase_horizon, extra=phase_residual, weight=0.5, calibrate=true)")
