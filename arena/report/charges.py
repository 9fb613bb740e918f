"""What sides have charged, set beside their strength."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from arena.report.document import Grid, number

_FIRST = ("cost", "tokens", "bad_answers")


def charge_names(charges: Iterable[Mapping[str, float]]) -> list[str]:
    names = {name for each in charges for name in each}
    return [*(it for it in _FIRST if it in names), *sorted(names.difference(_FIRST))]


def main_charges(charges: Iterable[Mapping[str, float]]) -> list[str]:
    """Those that a ranking has columns for."""
    names = charge_names(charges)
    return [each for each in names if each in _FIRST] or names[:1]


def charge_title(name: str) -> str:
    return name.replace("_", " ")


def charges_text(charges: Mapping[str, float]) -> str:
    return ", ".join(f"{charge_title(it)} {amount(charges[it])}" for it in main_charges([charges]))


def amount(value: float) -> str:
    """A price may be tiny, and still needs its figures."""
    return f"{value:.3g}" if 1e-4 <= value < 0.1 else number(value)


def charge_grids(sides: Iterable[tuple[str, Mapping[str, float]]]) -> Iterator[Grid]:
    """None if nothing was charged."""
    own = [(label, charges) for label, charges in sides if charges]
    if names := charge_names(charges for _, charges in own):
        rows = [[label, *(amount(it.get(name, 0)) for name in names)] for label, it in own]
        yield Grid(["charged a game", *map(charge_title, names)], rows, "l" + "r" * len(names))
