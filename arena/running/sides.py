"""Sides: what competes. And the participants of a run: its game, its sides and their field."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import asdict, force_setattr, replace

from arena.errors import InputError, suggest
from arena.play.games import ADJUSTED, CORE_METRICS
from arena.plugin.names import fold
from arena.specs.entries import Entry, GameEntry
from arena.specs.labels import short_labels
from arena.specs.shorthand import python_file
from arena.specs.syntax import one_or_many

Role = Literal["candidate", "baseline", "entrant", "field"]
Odds = Mapping[str, float] | Sequence[str] | str
SideKey = tuple[str | None, str, float]
SELF = "self"  # in a field: a copy of whichever side is playing
_MOST_ODDS = 1e6


class Side(Entry, frozen=True, kw_only=True):
    """A policy as it competes. A member of the field is recorded in the same way."""

    name: str | None = None
    role: Role = "entrant"
    odds: float = 1.0  # its budget, as a multiple of the run's
    copied: bool = False  # it plays from a copy of its source, all of which is in its fingerprint
    anew: bool = False  # it keeps state, and so is built again for each game
    group: str | None = None  # the side of which it is one member

    @classmethod
    def of(cls, entry: Entry, role: Role, name: str | None = None) -> Side:
        return cls(**asdict(entry), role=role, name=name)

    @property
    def title(self) -> str:
        """What exports call it."""
        return self.name or self.label

    @property
    def player(self) -> tuple[str, float]:
        """Sides that agree in this play the same games, whatever they are called."""
        return self.fingerprint, self.odds

    @property
    def key(self) -> SideKey:
        """Sides that agree in this are one side."""
        return self.name, *self.player

    def answers_to(self, text: str) -> bool:
        return squeezed(text) in map(squeezed, (self.title, self.label, self.spec))


class Absent(Struct, frozen=True):
    """A side of a roster that could not be built or loaded."""

    name: str
    error: str


class Registered(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What every kind of run hashes of its participants.

    A field added later must default to the old behaviour, so that old hashes stay the same.
    """

    game: str
    policies: list[str]
    names: list[str | None] = []
    odds: list[float] = []
    field: list[int | None] = []
    score_range: tuple[float, float] | None = None
    luck_model: str | None = None
    luck_fit: bool = False


class Participants(Struct, frozen=True, kw_only=True):
    """This is stored, so a field added later needs a default."""

    game: GameEntry
    policies: list[Side]  # the sides, and then the members of the field
    field: list[int | None] = []  # indices into `policies`, with None for a copy of the side
    score_range: tuple[float, float] | None = None  # the user's, in place of the game's
    luck_model: Entry | None = None
    luck_fit: bool = False  # whether each policy's earlier games scale what the model finds

    def __post_init__(self) -> None:
        if self.game.perfect_information:  # Nothing is hidden, so no result needs the mark.
            unmarked = [
                replace(each, traits=replace(each.traits, reads_hidden=False))
                for each in self.policies
            ]
            force_setattr(self, "policies", unmarked)

    @property
    def sides(self) -> list[Side]:
        return [each for each in self.policies if each.role != "field"]

    @property
    def field_members(self) -> list[Side | None]:
        return [None if index is None else self.policies[index] for index in self.field]

    @property
    def known_range(self) -> tuple[float, float] | None:
        return self.score_range or self.game.score_range

    @property
    def adjuster(self) -> Entry | None:
        """The model that gives the metric `adjusted_score`, in a run that has that."""
        return self.luck_model

    @property
    def metrics(self) -> list[str]:
        return [*CORE_METRICS, *self.game.metrics, *([ADJUSTED] if self.adjuster else [])]

    @property
    def main_metric(self) -> str:
        """What the default gate and a sequential test go by."""
        return ADJUSTED if self.adjuster else "score"

    @property
    def components(self) -> list[Entry]:
        """All but the game."""
        return [*self.policies, *filter(None, [self.adjuster])]

    def registered(self) -> Registered:
        names, odds = [each.name for each in self.policies], [each.odds for each in self.policies]
        return Registered(
            game=self.game.fingerprint,
            policies=[each.fingerprint for each in self.policies],
            names=names if any(names) else [],
            odds=odds if set(odds) != {1} else [],
            field=self.field,
            score_range=self.score_range,
            luck_model=self.luck_model.fingerprint if self.luck_model else None,
            luck_fit=self.luck_fit,
        )

    def with_sides(self, sides: Sequence[Side]) -> Participants:
        """Other sides, in the same game and field."""
        shift = len(sides) - len(self.sides)
        return Participants(
            game=self.game,
            policies=[*sides, *self.policies[len(self.sides) :]],
            field=[None if index is None else index + shift for index in self.field],
            score_range=self.score_range,
            luck_model=self.luck_model,
            luck_fit=self.luck_fit,
        )

    def with_roles(self, baseline: int) -> Self:
        """For a run from store format 1, which recorded none: all but `baseline` are candidates."""
        if any(each.role != "entrant" for each in self.policies):
            return self
        policies = [
            replace(each, role="baseline" if index == baseline else "candidate")
            for index, each in enumerate(self.policies)
        ]
        return replace(self, policies=policies)

    def with_components(self, game: GameEntry, change: Callable[[Entry], Entry]) -> Participants:
        return Participants(
            game=game,
            policies=[replace(each, recipe=change(each).recipe) for each in self.policies],
            field=self.field,
            score_range=self.score_range,
            luck_model=self.luck_model and change(self.luck_model),
            luck_fit=self.luck_fit,
        )


def squeezed(text: str) -> str:
    """Text without what does not matter in a name or a spec."""
    return fold(text).replace(" ", "").replace("'", '"')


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
