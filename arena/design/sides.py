"""Sides: what competes, and what each is called."""

from __future__ import annotations

import math
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena.errors import InputError, suggest
from arena.plugin.names import fold
from arena.specs.entries import Entry
from arena.specs.labels import short_labels
from arena.specs.shorthand import python_file
from arena.specs.syntax import one_or_many

Role = Literal["candidate", "baseline", "entrant", "field"]
Odds = Mapping[str, float] | Sequence[str] | str
SideKey = tuple[str | None, str, float]
SELF = "self"  # in a field: a copy of whichever side is playing
_MOST_ODDS = 1e6


class Commit(Struct, frozen=True):
    id: str
    subject: str

    @property
    def short(self) -> str:
        return self.id[:10]


class Side(Entry, frozen=True, kw_only=True):
    """A policy as it competes. A member of the field is recorded in the same way."""

    name: str | None = None
    role: Role = "entrant"
    odds: float = 1.0  # its budget, as a multiple of the run's
    copied: bool = False  # it plays from a copy of its source, all of which is in its fingerprint
    anew: bool = False  # it keeps state, and so is built again for each game
    group: str | None = None  # the side of which it is one member
    entry: str | None = None  # what it goes by in a roster's folder, whatever it is called
    variant_of: str | None = None  # the fingerprint of the policy that it was tuned from
    series: str | None = None  # the side of which it is one version
    step: int | None = None  # its place there: a training step, or how deep its commit lies
    commit: Commit | None = None
    scores_from: str | None = None  # a file, if it is only scores that were imported

    @classmethod
    def of(cls, entry: Entry, role: Role, name: str | None = None) -> Side:
        return cls(**asdict(entry), role=role, name=name)

    @property
    def states(self) -> bool:
        """Whether its choices count as luck. An entry's code must not run on the game's behalf."""
        return self.traits.states and self.recipe.quota is None

    @property
    def title(self) -> str:
        """What exports call it."""
        return self.name or self.label

    @property
    def registered_name(self) -> str | None:
        """A revision may be spelt in several ways, and its fingerprint says which it is."""
        return self.series if self.commit and not self.group else self.name

    @property
    def member(self) -> str | None:
        """What tells it from the others of its group."""
        return self.group and self.title.removeprefix(f"{self.group}/")

    @property
    def player(self) -> tuple[str, float]:
        """Sides that agree in this play the same games, whatever they are called."""
        return self.fingerprint, self.odds

    @property
    def key(self) -> SideKey:
        """Sides that agree in this are one side."""
        return self.name, *self.player

    def answers_to(self, text: str) -> bool:
        spellings = map(squeezed, (self.title, self.label, self.spec))
        commit = self.commit.id if self.commit else None
        return squeezed(text) in spellings or is_commit_of(text, self.series, commit)


class Absent(Struct, frozen=True):
    """A side of a roster that could not be built or loaded. An `earlier version` of it may play."""

    name: str
    error: str
    status: Literal["absent", "arriving", "earlier version"] = "absent"
    version: str = ""  # of what failed
    entry: str | None = None
    commit: Commit | None = None


def squeezed(text: str) -> str:
    """Text without what does not matter in a name or a spec."""
    return fold(unicodedata.normalize("NFC", text)).replace(" ", "").replace("'", '"')


def is_commit_of(text: str, series: str | None, commit: str | None) -> bool:
    """Whether it is SERIES@COMMIT, by any seven digits or more."""
    name, _, digits = squeezed(text).rpartition("@")
    return name == squeezed(series or "") and len(digits) >= 7 and (commit or "").startswith(digits)


def labels_of(sides: Sequence[Side]) -> list[str]:
    """What reports call each side: its name, or else what tells it from the others."""
    short = short_labels([each.label for each in sides if not each.name])
    return [each.name or short[each.label] + odds_text(each) for each in sides]


def odds_text(side: Side) -> str:
    return "" if side.odds == 1 else f" ×{side.odds:g}"


def without_repeats(sides: Sequence[Side]) -> list[Side]:
    """Each side once. One with no name repeats any other that plays the same games."""
    named = {each.player for each in sides if each.name}
    kept: dict[object, Side] = {}
    for each in sides:
        if each.name or each.player not in named:
            kept.setdefault(each.key, each)
    return list(kept.values())


def told_apart(sides: Sequence[Side]) -> list[Side]:
    """Files are named after themselves. Those that would share a name keep their whole spec."""
    players: dict[str | None, set[object]] = defaultdict(set)
    for side in sides:
        players[side.name].add(side.player)

    def name_of(side: Side) -> str | None:
        file = python_file(side.spec)
        clashes = file and side.name == file.stem and len(players[side.name]) > 1
        return side.label.replace(".py", "", 1) if clashes and not side.recipe.log else side.name

    return [replace(side, name=name_of(side)) for side in sides]


def check_names(sides: Sequence[Side]) -> None:
    """A name means one policy, so that no report or export can confuse two."""
    by_title: dict[str, Side] = {}
    for side in sides:
        other = by_title.setdefault(squeezed(side.title), side)
        # One file may play itself, and is then called after itself in both places.
        itself = other.player == side.player and python_file(side.spec)
        if other is not side and (side.name or other.name) and not itself:
            raise InputError(
                f"Two sides are called {side.title!r}: {other.label} and {side.label}. Give each a"
                f" name of its own, as in new={side.label}"
            )


def with_odds(sides: Sequence[Side], odds: Odds) -> list[Side]:
    """`odds` picks each side by its name, its role or its spec."""
    given: dict[int, float] = {}
    for text, factor in parse_odds(odds).items():
        found = [i for i, each in enumerate(sides) if each.answers_to(text)]
        several = [
            i for i, it in enumerate(sides) if squeezed(text) in (it.role, squeezed(it.group or ""))
        ]
        found = found or several
        if not found:
            known = [*(each.title for each in sides), *(each.role for each in sides)]
            raise InputError(f"The odds are for {text!r}, which is no side. {suggest(text, known)}")
        if len(found) > 1 and found != several:
            raise InputError(
                f"The odds for {text!r} could be for several sides. Name them, as in new=SPEC."
            )
        if not given.keys().isdisjoint(found):
            raise _given_twice(text)
        given |= dict.fromkeys(found, factor)
    return [replace(each, odds=given.get(index, 1.0)) for index, each in enumerate(sides)]


def parse_odds(odds: Odds) -> dict[str, float]:
    if isinstance(odds, Mapping):
        odds = [f"{name}={factor}" for name, factor in odds.items()]
    parsed: dict[str, float] = {}
    for text in map(str, one_or_many(odds)):
        name, _, number = text.rpartition("=")
        try:
            factor = float(number)
        except ValueError:
            factor = math.nan
        if not (name and 1 / _MOST_ODDS <= factor <= _MOST_ODDS):
            raise InputError(
                f"Malformed odds {text!r}. Write a side and a factor for its budget, from a"
                " millionth to a million: new=0.5."
            )
        if name in parsed:
            raise _given_twice(name)
        parsed[name] = factor
    return parsed


def _given_twice(side: str) -> InputError:
    return InputError(f"The odds for {side!r} are given twice. Give them once.")
