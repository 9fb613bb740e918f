"""How versions of a side are written: `NAME@VERSION`, and a range of them as `NAME@FIRST..LAST`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from arena.design.sides import squeezed
from arena.errors import InputError

_NUMBER = re.compile(r"\d[\d_]{0,24}")


def split(text: str, series: Iterable[str]) -> tuple[str, str | None] | None:
    """The series that this text names, with what follows its @. Either may have an @ of its own."""
    names = {squeezed(name): name for name in series}
    cuts = [len(text), *(at for at, character in enumerate(text) if character == "@")]
    for cut in cuts if names else ():
        if name := names.get(squeezed(text[:cut])):
            return name, text[cut + 1 :].strip() if cut < len(text) else None
    return None


def is_range(version: str | None) -> bool:
    return version is not None and ".." in version


def step_in(name: str) -> tuple[str, int] | None:
    """The series and the step of a name such as `league@1000`."""
    series, _, step = name.rpartition("@")
    return (series, int(step.replace("_", ""))) if series and _NUMBER.fullmatch(step) else None


def steps_in(name: str, version: str | None, steps: Collection[int]) -> list[int]:
    """Of those that it has: all, the one named, or those of a range, whose ends may be left out."""
    if version is None:
        return list(steps)
    ends = version.split("..", 1)
    if not all(_NUMBER.fullmatch(each) or (ends[1:] and not each) for each in ends):
        raise InputError(f"{name}@{version} is no step of {name}. {_listed(steps)}")
    low = int(ends[0].replace("_", "") or 0)
    high = int(ends[-1].replace("_", "")) if ends[-1] else max(steps)
    if not (found := [step for step in steps if low <= step <= high]):
        raise InputError(f"{name} has no step {'in ' * len(ends[1:])}{version}. {_listed(steps)}")
    return found


def _listed(steps: Collection[int]) -> str:
    own = list(map(str, steps))
    return f"Its steps are {', '.join(own if len(own) < 12 else [*own[:5], '...', *own[-5:]])}."
