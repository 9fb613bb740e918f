"""Axes with round ticks, which place values as percentages of a plot."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

_SUFFIXES = ((1e9, "G"), (1e6, "M"), (1e3, "k"))


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[float]
    log: bool = False
    names: tuple[str, ...] = ()  # of the ticks, in place of their values

    @classmethod
    def linear(cls, values: Iterable[float | None]) -> Axis:
        known = [value for value in values if value is not None and math.isfinite(value)] or [0.0]
        low, high = min(known), max(known)
        if math.isclose(low, high):
            low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
        rough = (high - low) / 5
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * each for each in (1, 2, 2.5, 5, 10) if unit * each >= rough)
        ticks = [step * i for i in range(math.floor(low / step), math.ceil(high / step) + 1)]
        return cls(ticks[0], ticks[-1], ticks)

    @classmethod
    def logarithmic(cls, values: list[float]) -> Axis:
        first = math.floor(math.log10(min(values)))
        last = max(math.ceil(math.log10(max(values))), first + 1)
        powers = range(first, last + 1, 1 + (last - first) // 7)
        steps = (1, 2, 5) if last - first < 3 else (1,)
        ticks = [step * 10.0**power for power in powers for step in steps]
        return cls(
            10.0**first, 10.0**last, [tick for tick in ticks if tick <= 10.0**last], log=True
        )

    def at(self, value: float) -> float:
        scale = math.log if self.log else float
        share = (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))
        return round(100 * min(max(share, 0.0), 1.0), 2)

    @property
    def labels(self) -> list[tuple[float, str]]:
        names = self.names or [short(tick, 6) for tick in self.ticks]
        return list(zip(map(self.at, self.ticks), names, strict=True))


def short(value: float, figures: int = 3) -> str:
    size, suffix = next((each for each in _SUFFIXES if abs(value) >= each[0]), (1, ""))
    return f"{float(f'{value / size + 0.0:.{figures}g}'):g}{suffix}"
