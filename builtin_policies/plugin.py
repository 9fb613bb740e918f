"""The entry point of the bundled policies and evaluators: their names, parameters and help."""

import math
from typing import Annotated, Literal

from msgspec import Meta

import arena
from arena.drop7.lowlevel.afterstates import as_appraiser
from arena.drop7.lowlevel.leaf import as_leaf
from builtin_policies.anygame.alphabeta import MOST_DEPTH, AlphaBeta
from builtin_policies.anygame.mcts import Mcts
from builtin_policies.evaluators.blend import Blend, TieBreak
from builtin_policies.evaluators.calibration import Calibration, training_seeds
from builtin_policies.evaluators.fair import Fair
from builtin_policies.evaluators.phase import COMBINED, Phase
from builtin_policies.evaluators.scaled import Scaled
from builtin_policies.searches.afterstate import Afterstate
from builtin_policies.searches.expectimax import Attitude, Expectimax, Layer, Reward, payoff_of
from builtin_policies.searches.lookahead import Lookahead
from builtin_policies.searches.oracle import Oracle
from builtin_policies.searches.risk import Critical, Safety, on_lists
from builtin_policies.searches.search import Search
from builtin_policies.simple import Centre, Lowest, Random
from builtin_policies.viability.controller import Viability

Depth = Annotated[int, Meta(ge=1, le=32)]
Samples = Annotated[int, Meta(ge=1, le=1000)]
Margin = Annotated[float, Meta(ge=0, le=1e18)]
WeightSet = Literal["default", "release_double", "safety"]

_FAIR = arena.spec("fair")
_NNUE = arena.spec("nnue")


@arena.revision(1)
def random() -> Random:
    """Any legal action with equal chance, in any game."""
    return Random()


@arena.revision(1)
def alphabeta(
    depth: Annotated[int, Meta(ge=1, le=MOST_DEPTH)] | None = None,
    leaf: arena.Evaluator | None = None,
    samples: Samples = 36,
) -> AlphaBeta:
    """Alpha-beta search, in any game with a simulator. Its work is positions.

    depth: the most moves to look ahead; otherwise as far as the budget, or 20,000 positions, go.
    leaf: the evaluator of the positions reached; otherwise only the scores count.
    samples: the most outcomes of chance to try after a move. If there are more, they are sampled.
    """
    return AlphaBeta(depth, leaf, samples)


@arena.revision(1)
def mcts(
    simulations: Annotated[int, Meta(ge=1, le=10**9)] | None = None,
    leaf: arena.Evaluator | None = None,
    exploration: Annotated[float, Meta(ge=0, le=1000)] = 0.7,
) -> Mcts:
    """Monte Carlo tree search, in any game with a simulator. Its work is simulations.

    simulations: the most for a move; otherwise as many as the budget allows, or 1,000.
    leaf: the evaluator of the positions reached; otherwise a random rollout.
    exploration: UCT's constant, for scores that run from 0 to 1.
    """
    return Mcts(simulations, leaf, exploration)


@arena.revision(1)
def centre() -> Centre:
    """Drop7: the open column nearest the centre."""
    return Centre()


@arena.revision(1)
def lowest() -> Lowest:
    """Drop7: the shortest column, and of those the nearest to the centre."""
    return Lowest()


@arena.revision(
    1,
    added={
        "reward": "points",
        "death": None,
        "objective": None,
        "objective_at": "root",
        "critical": None,
        "root_samples": None,
        "max_risk": None,
        "risk_depth": None,
    },
)
def expectimax(
    depth: Depth = 3,
    samples: Samples = 5,
    leaf: arena.Evaluator = _FAIR,
    max_work: Annotated[int, Meta(ge=1, le=10**18)] = 1_000_000,
    cache: Annotated[int, Meta(ge=1, le=10**9)] = 40_000,
    reward: Reward = "points",
    death: Annotated[float, Meta(ge=-1e18, le=1e18)] | None = None,
    objective: arena.Objective | None = None,
    objective_at: Layer = "root",
    critical: Critical | None = None,
    root_samples: Samples | None = None,
    max_risk: Annotated[float, Meta(ge=0, le=1)] | None = None,
    risk_depth: Depth | None = None,
) -> Expectimax:
    """Drop7: look ahead over sampled discs and reveals, and play the column with the best mean.

    depth: how many moves to look ahead.
    samples: how many outcomes of each move to try.
    leaf: the evaluator of the positions reached, in the units of the reward.
    max_work: sampled moves plus leaves allowed for a move; the deepest finished search decides.
    cache: how many node values to remember within a move.
    reward: what the search adds up on the way to a leaf.
    death: the value of a lost game; otherwise -1,000,000 points, or 0 moves.
    objective: what to make of a move's outcomes in place of their mean.
    objective_at: the chance layer where the objective applies.
    critical: apply the objective only on crowded boards; "early" starts sooner than "late".
    root_samples: how many outcomes of the first move to try; otherwise `samples`.
    max_risk: play only columns whose chance of death is at most this, or else the safest.
    risk_depth: the moves within which a death counts towards that chance; otherwise `depth`.
    """
    if objective is None and (critical or objective_at != "root"):
        raise ValueError(
            "critical and objective_at say where an objective applies, but there is none. "
            "Add one, such as objective=cvar(tail=0.4)"
        )
    if risk_depth and max_risk is None:
        raise ValueError("risk_depth needs a limit on the risk. Add one, such as max_risk=0.02")
    payoff = payoff_of(reward, death)
    return Expectimax(
        Search(as_leaf(leaf), payoff, depth, samples, root_samples or samples, cache),
        reward,
        max_work,
        None if objective is None else Attitude(on_lists(objective), objective_at, critical),
        None if max_risk is None else Safety(max_risk, risk_depth or depth, samples, cache),
    )


@arena.revision(1)
def afterstate(
    depth: Depth = 3,
    samples: Annotated[int, Meta(ge=1, le=7)] = 1,
    leaf: arena.Evaluator = _NNUE,
    margin: Margin = 20_000.0,
    inner_margin: Margin = 5_000.0,
    max_work: Annotated[int, Meta(ge=1, le=10**18)] = 1_000_000,
    death: Annotated[float, Meta(ge=-1e18, le=1e18)] = 0.0,
) -> Afterstate:
    """Drop7: look ahead over every next disc and stratified reveals, along the best moves only.

    depth: the most moves to look ahead. The search stops sooner when one column is left.
    samples: below the first move, how many of a revealing move's seven outcomes to search further.
    leaf: the evaluator of the boards reached: the points that remain in the game.
    margin: after depth d, drop the columns that are more than margin / d points behind.
    inner_margin: further down, follow only the moves within this many points of the best.
    max_work: outcomes of moves allowed for a move; the deepest finished search decides.
    death: the value of a lost game. Lower it for a leaf that can be negative, such as fair.
    """
    search = Lookahead(as_appraiser(leaf), depth, samples, margin, inner_margin, death)
    return Afterstate(search, as_leaf(leaf), max_work, death)


@arena.revision(1)
def viability() -> Viability:
    """Drop7: switch between five modes of play, and always keep safe columns for every disc."""
    return Viability()


@arena.revision(1)
def oracle(
    horizon: Annotated[int, Meta(ge=1, le=32)] = 7, reward: Literal["clears", "points"] = "clears"
) -> Oracle:
    """Drop7: read a scripted round's future, and solve its next moves exactly.

    horizon: how many moves to solve. Each one more takes several times as long.
    reward: what to maximise, among the lines that live longest.
    """
    return Oracle(horizon, reward == "clears")


@arena.revision(1)
def fair(
    open_columns: float = 180.0,
    height_load: float = -20.0,
    solid_cells: float = -620.0,
    cracked_cells: float = -220.0,
    numbered_cells: float = -18.0,
    high_low_numbers: float = -90.0,
    direct_potential: float = 1600.0,
    latent_chain_potential: float = 700.0,
    cracked_exposure: float = 100.0,
    solid_exposure: float = 40.0,
    adjacent_ones: float = -550.0,
    triple_twos: float = -750.0,
    dead_low_numbers: float = -120.0,
    covered_height_risk: float = -95.0,
    low_number_height_risk: float = -85.0,
    danger_height_squared: float = -1250.0,
    roughness: float = 0.0,
    rise_pressure: float = -35.0,
    next_disc_vertical_options: float = 220.0,
) -> Fair:
    """Drop7: the hand-written leaf of drop7-bench. Each parameter is the weight of a feature."""
    return Fair(_finite(**locals()))


@arena.revision(1)
def scaled(leaf: arena.Evaluator, by: float) -> Scaled:
    """Another evaluator times a constant, to convert its answers to the game's units."""
    return Scaled(leaf, **_finite(by=by))


@arena.revision(1)
def phase_horizon(
    weights: WeightSet = "default",
    projected_occupancy_debt: float | None = None,
    residual_cover_debt: float | None = None,
    cover_altitude_debt: float | None = None,
    imminent_cover_altitude_debt: float | None = None,
    peak_height_risk: float | None = None,
    low_cap_load: float | None = None,
    adjacent_low_cap_load: float | None = None,
    direct_build_inventory: float | None = None,
    quiet_build_options: float | None = None,
    quiet_direct_gain: float | None = None,
    trigger_readiness: float | None = None,
    release_readiness: float | None = None,
    rise_trigger_readiness: float | None = None,
) -> Phase:
    """Drop7: a hand-written leaf that looks to the next rise. A number sets a feature's weight.

    weights: the set that gives the other weights.
    """
    return _phase(COMBINED, **locals())


@arena.revision(1)
def phase_residual(
    weights: WeightSet = "default",
    projected_occupancy_debt: float | None = None,
    residual_cover_debt: float | None = None,
    cover_altitude_debt: float | None = None,
    imminent_cover_altitude_debt: float | None = None,
    peak_height_risk: float | None = None,
    low_cap_load: float | None = None,
    adjacent_low_cap_load: float | None = None,
    direct_build_inventory: float | None = None,
    quiet_build_options: float | None = None,
    quiet_direct_gain: float | None = None,
    trigger_readiness: float | None = None,
    release_readiness: float | None = None,
    rise_trigger_readiness: float | None = None,
) -> Phase:
    """Drop7: only the rise-cycle terms of phase_horizon, to blend with another evaluator.

    weights: the set that gives the weights not set by a number.
    """
    return _phase([], **locals())


@arena.revision(1, added={"game": None})
def blend(
    base: arena.Evaluator,
    extra: arena.Evaluator,
    weight: float,
    form: Literal["sum", "convex", "tie_break"] = "sum",
    calibrate: bool = False,
    calibration_games: Annotated[int, Meta(ge=1, le=10_000)] = 24,
    game: arena.Game | None = None,
) -> Blend:
    """Two evaluators as one.

    weight: of the extra. In a tie-break, the gap between two actions that the extra may overturn.
    form: base + weight × extra; (1 − weight) × base + weight × extra; or the base with ties broken.
    calibrate: first scale the extra to the base's standard deviation.
    calibration_games: how many random games on training seeds a scale is measured on.
    game: the game that a scale is measured in; otherwise Drop7.
    """
    weight = _finite(weight=weight)["weight"]
    if form == "convex" and not 0 <= weight <= 1:
        raise ValueError(f"a convex mix needs a weight from 0 to 1, not {weight:g}")
    base_weight = 1 - weight if form == "convex" else 1.0
    if form != "tie_break" and not calibrate:
        return Blend(base, extra, base_weight, weight)
    if form == "tie_break" and weight < 0:
        raise ValueError(f"a tie-break's weight is a gap, so it must be 0 or more, not {weight:g}")
    seeds = training_seeds(calibration_games)
    calibration = Calibration(game, seeds)
    mean, spread = calibration.scale_of(extra, "extra")
    if form == "tie_break":
        result: Blend = TieBreak(base, extra, weight, mean, spread)
    else:
        ratio = calibration.scale_of(base, "base").spread / spread
        result = Blend(base, extra, base_weight, weight * ratio)
    result.trained_on = (seeds,)
    return result


def _phase(base: list[int], weights: str, **changes: float | None) -> Phase:
    given = {name: weight for name, weight in changes.items() if weight is not None}
    return Phase(base, weights, _finite(**given))


def _finite(**numbers: float) -> dict[str, float]:
    for name, number in numbers.items():
        if not math.isfinite(number):
            raise ValueError(f"{name} must be a finite number, not {number}")
    return {name: float(number) for name, number in numbers.items()}


@arena.hookimpl
def arena_policies() -> arena.Factories:
    return {
        "random": random,
        "alphabeta": alphabeta,
        "mcts": mcts,
        "centre": centre,
        "lowest": lowest,
        "expectimax": expectimax,
        "afterstate": afterstate,
        "champion": "afterstate(depth=3, samples=1, leaf=nnue, margin=20000, inner_margin=5000)",
        "viability": viability,
        "oracle": oracle,
        "fair_d1": "expectimax(depth=1, samples=5, leaf=fair, max_work=1000000, cache=40000)",
        "fair_d2": "expectimax(depth=2, samples=5, leaf=fair, max_work=1000000, cache=40000)",
        "fair_d3": "expectimax(depth=3, samples=5, leaf=fair, max_work=1000000, cache=40000)",
        "fair_d4": "expectimax(depth=4, samples=5, leaf=fair, max_work=3200000, cache=60000)",
    }


@arena.hookimpl
def arena_evaluators() -> arena.Factories:
    return {
        "fair": fair,
        "phase_horizon": phase_horizon,
        "phase_residual": phase_residual,
        "scaled": scaled,
        "blend": blend,
    }
