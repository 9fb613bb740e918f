"""Checks a weights file: does play compute what was trained, and is the network healthy?"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.drop7 import Position
from arena.drop7.game import drop7
from arena.drop7.lowlevel.bits import tagged
from arena.drop7.lowlevel.leaf import leaf_values
from arena.drop7.position import unpack
from builtin_policies.learned.files import Tensors
from builtin_policies.learned.native.neural import Nnue
from builtin_policies.learned.nnue.features import phases_of
from builtin_policies.learned.nnue.heads import CEILING, Floats, Pass, sigmoid
from builtin_policies.learned.nnue.inference import logits_from, routes
from builtin_policies.learned.nnue.network import ENDLESS, MOVE_POINTS, Recipe, Weights, load
from builtin_policies.learned.nnue.reference import sums_of
from builtin_policies.learned.nnue.tensors import LIMIT, PHASES
from builtin_policies.learned.training import FIRST_SEED
from builtin_policies.searches.lookahead import Lookahead

_MOST_POINTS = ENDLESS * MOVE_POINTS
_WORST_IN_TYPICAL_ERRORS = 8  # how far one board may be off, as a multiple of the tolerance
_RANDOM_MOVES = 0.1  # a share, so that bad boards are met too


class Layer(Struct):
    """A dead neuron is 0 on every board. A saturated one is at its ceiling on most."""

    name: str
    neurons: int
    dead: int
    saturated: int


class HeadHealth(Struct):
    """Values are those of play, in points."""

    rise: int
    boards: int
    layers: list[Layer]
    lowest: float
    mean: float
    highest: float


class Agreement(Struct):
    """Play against the floats, in points. The tolerance is for the typical (r.m.s.) error."""

    typical_error: float
    worst_error: float
    tolerance: float
    routes: list[str]
    routes_equal: bool


class Inspection(Struct):
    weights: str
    passed: bool  # whether play computes what was trained
    recipe: Recipe
    agreement: Agreement
    heads: list[HeadHealth]
    pinned: dict[str, int]  # by tensor, the weights at the trainer's limit
    findings: list[str]


def inspect(path: Path, games: int) -> Inspection:
    weights, leaf = Weights(path), load(path, "points")
    floats = {name: each.astype(np.float32) for name, each in weights.tensors("float").items()}
    positions = list(_positions(leaf, games))
    boards = np.array([tagged(board, rise) for board, _, rise in map(unpack, positions)], np.uint64)
    played = np.array(list(leaf_values(leaf, positions)))
    trained, layers = _forward(floats, boards)
    agreement = _agreement(weights, floats, boards, played, trained)
    heads = [
        _health(phase, layers[phase], played[phases_of(boards) == phase]) for phase in range(PHASES)
    ]
    pinned = {name: int((np.abs(each) >= LIMIT).sum()) for name, each in floats.items()}
    faults = list(_faults(agreement))
    findings = [*faults, *_weaknesses(heads, pinned)]
    return Inspection(str(path), not faults, weights.recipe, agreement, heads, pinned, findings)


def _positions(leaf: Nnue, games: int) -> Iterator[Position]:
    greedy, random = Lookahead(leaf, 1, 7, 0.0, 0.0, 0.0), np.random.default_rng(0)
    for seed in range(FIRST_SEED, FIRST_SEED + games):
        episode = drop7().start(seed)
        while episode.end is None:
            yield (position := episode.observe())
            slips = random.random() < _RANDOM_MOVES
            episode.play(
                random.choice(position.legal) if slips else greedy.decide(position, 49, None)
            )


def _forward(floats: Tensors, boards: NDArray[np.uint64]) -> tuple[Floats, list[dict[str, Floats]]]:
    """Values in points, and each phase's activations. No integers or compiled code are used."""
    sums, phases = sums_of(floats["table"], boards), phases_of(boards)
    logits, layers = np.zeros(len(boards), np.float32), []
    for phase in range(PHASES):
        views = (sums[phases == phase] + floats["bias"][phase]).clip(0, CEILING)
        head = Pass(floats, phase, views.sum(axis=1))
        logits[phases == phase] = head.logits
        layers.append({"accumulator": np.concatenate(views), **head.layers})
    return _MOST_POINTS * sigmoid(logits), layers


def _agreement(
    weights: Weights, floats: Tensors, boards: NDArray[np.uint64], played: Floats, trained: Floats
) -> Agreement:
    """The tolerance is twice what rounding the weights does to the floats' own answers."""
    rounded = {
        name: np.rint(floats[name] * form.one) / form.one for name, form in weights.forms.items()
    }
    rounding = _root_mean_square(_forward(rounded, boards)[0] - trained)
    play = weights.tensors("play")
    answers = {logits_from(play, boards, route)(len(boards)) for route in routes()}
    return Agreement(
        typical_error=_root_mean_square(played - trained),
        worst_error=float(np.abs(played - trained).max()),
        tolerance=2 * rounding + 1e-3 * float(trained.mean()) + 1,  # activations are rounded too
        routes=list(routes()),
        routes_equal=len(answers) == 1,
    )


def _root_mean_square(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def _health(phase: int, layers: dict[str, Floats], values: Floats) -> HeadHealth:
    counts = [
        Layer(
            name,
            outputs.shape[1],
            dead=int((outputs.max(axis=0) == 0).sum()),
            saturated=int(((outputs == CEILING).mean(axis=0) > 0.5).sum()),
        )
        for name, outputs in layers.items()
    ]
    lowest, mean, highest = map(float, (values.min(), values.mean(), values.max()))
    return HeadHealth(phase + 1, len(values), counts, lowest, mean, highest)


def _faults(agreement: Agreement) -> Iterator[str]:
    if (
        agreement.typical_error > agreement.tolerance
        or agreement.worst_error > _WORST_IN_TYPICAL_ERRORS * agreement.tolerance
    ):
        yield (
            "Play does not compute what was trained: a tensor is transposed, damaged or overflows. "
            "Repeat the training command, which writes the file again from its checkpoint."
        )
    if not agreement.routes_equal:
        yield f"{', '.join(agreement.routes)} do not all give the same integers. This is a bug."


def _weaknesses(heads: list[HeadHealth], pinned: dict[str, int]) -> Iterator[str]:
    for head in heads:
        for layer in head.layers:
            for state, count in (("dead", layer.dead), ("saturated", layer.saturated)):
                if count:
                    yield f"Rise {head.rise}, {layer.name}: {count} of {layer.neurons} {state}."
        if head.highest - head.lowest < MOVE_POINTS:
            yield f"Rise {head.rise}: the output is flat, with less than a move between its ends."
    for name, count in pinned.items():
        if count:
            yield f"{name}: {count:,} pinned at ±{LIMIT:g}."


def report(inspection: Inspection) -> Iterator[str]:
    recipe, agreement = inspection.recipe, inspection.agreement
    yield f"{inspection.weights}: {recipe.head} head, width {recipe.width}, for {recipe.target}\n"
    names = "".join(
        f"{f'{layer.name} ({layer.neurons})':>19}" for layer in inspection.heads[0].layers
    )
    yield f"{'':12}{'dead / saturated':>{len(names)}}{'value in points':>30}"
    yield f"rise  boards{names}{'lowest':>10}{'mean':>10}{'highest':>10}"
    for head in inspection.heads:
        counts = "".join(f"{f'{layer.dead} / {layer.saturated}':>19}" for layer in head.layers)
        values = "".join(f"{each:10,.0f}" for each in (head.lowest, head.mean, head.highest))
        yield f"{head.rise:4}{head.boards:8,}{counts}{values}"
    yield f"\nWeights at the limit of ±{LIMIT:g}: {sum(inspection.pinned.values()):,}"
    yield (
        f"Play against the trainer's floats: typically {agreement.typical_error:,.0f} points apart "
        f"({agreement.tolerance:,.0f} allowed), at worst {agreement.worst_error:,.0f}"
    )
    sameness = "equal" if agreement.routes_equal else "differ"
    yield f"Integers of {', '.join(agreement.routes)}: {sameness}\n"
    yield from inspection.findings
    yield "OK: play computes what was trained." if inspection.passed else "FAILED"
