"""Metrics of an episode, from the `info` of its steps."""

import re
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import itemgetter
from statistics import fmean
from typing import Any

import numpy as np

import arena

_SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "last": itemgetter(-1),
    "mean": fmean,
    "min": min,
    "max": max,
    "sum": sum,
    "any": any,
}
_NEED_NO_VALUE = (sum, any)
_CALL = re.compile(r"(\w+)\((.+)\)")


@dataclass(frozen=True)
class Metric:
    key: str
    summary: Callable[[list[float]], float]


def parse_metrics(given: list[str] | dict[str, str]) -> dict[str, Metric]:
    if isinstance(given, list):
        for text in (text for text in given if not text.isidentifier()):
            raise arena.InputError(f'the metric {text} needs a name: metrics={{"name": "{text}"}}.')
        given = dict(zip(given, given, strict=True))
    return {name: _metric(text) for name, text in given.items()}


def _metric(text: str) -> Metric:
    summary, key = call.groups() if (call := _CALL.fullmatch(text)) else ("last", text)
    if summary not in _SUMMARIES:
        raise arena.InputError(
            f"the metric {text} has no known summary. Choose from: {', '.join(_SUMMARIES)}."
        )
    return Metric(key.strip(), _SUMMARIES[summary])


class Tally:
    def __init__(self, metrics: Mapping[str, Metric]) -> None:
        self._metrics = metrics
        self._values: dict[str, list[float]] = {each.key: [] for each in metrics.values()}

    def add(self, info: Mapping[str, Any]) -> None:
        for key, values in self._values.items():
            if (value := info.get(key)) is not None:
                values.append(_number(key, value))

    def totals(self, info: Mapping[str, Any], over: bool) -> dict[str, float]:
        """An episode that was cut short may lack what only a last step reports. That is 0."""
        totals = {}
        for name, metric in self._metrics.items():
            values = self._values[metric.key]
            if over and not values and metric.summary not in _NEED_NO_VALUE:
                raise arena.InputError(
                    f"no step had {metric.key!r} in its info; the last had {list(info)}. If only"
                    f' some episodes report it, write metrics={{"{name}": "any({metric.key})"}},'
                    " or sum for any"
                )
            totals[name] = float(metric.summary(values)) if values else 0.0
        return totals


def _number(key: str, value: Any) -> float:
    try:
        return float(value.item() if isinstance(value, np.ndarray) else value)
    except (TypeError, ValueError):
        raise arena.InputError(
            f"info[{key!r}] is {reprlib.repr(value)}, but a metric must be one number"
        ) from None
