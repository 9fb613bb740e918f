"""The optional members of components, read once into typed records. contracts.py explains each."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Annotated, Any, Literal, TypeVar, get_args

from msgspec import Meta, Struct, ValidationError, convert
from msgspec.structs import fields, replace

from arena.errors import InputError, suggest
from arena.plugin.budget import Budget, Seat
from arena.plugin.drawing import Bars, Scatter, Tile

ScoringName = Literal["points", "outcome"]
Count = Annotated[int, Meta(ge=1)]
Members = TypeVar("Members", bound=Struct)

EPISODE_MEMBERS = (
    *("end", "observe", "play", "scores", "to_act", "score", "seat"),
    *("metrics", "rules", "hidden", "opening", "can_win", "draw", "action_text", "close"),
    "simulator",
)
# The members that hold plain data, and so can be checked by their types.
_PLAIN = (
    *("game", "deterministic", "reads_hidden", "metered", "work_slack", "needs_budget", "threads"),
    *("tunables", "batch_size", "seats", "scoring", "perfect_information", "max_moves", "openings"),
    *("seed_bits", "family", "program", "has_moves", "global_generators", "constant_sum"),
    *("move_name", "charged_metrics"),
)
_SIMILARITY = 0.85  # one slip in a word of seven letters


class PartMembers(Struct, frozen=True, kw_only=True):
    """What any part of a spec may declare. It counts for the policy that holds the part."""

    close: Callable[[], object] | None = None
    game: str | None = None
    check_game: Callable[[Any, Any], object] | None = None
    deterministic: bool = True
    reads_hidden: bool = False
    trained_on: range | Iterable[object] | None = None
    warnings: str | Iterable[str] = ()


class PolicyMembers(PartMembers, frozen=True, kw_only=True):
    reset: Callable[[Seat], object] | None = None
    game_ended: Callable[[str, tuple[float, ...]], object] | None = None
    probabilities: Callable[[Any], Any] | None = None
    move_recalled: Callable[[Any, Any, Any], object] | None = None
    charged_metrics: Sequence[str] | None = None
    metered: bool | None = None
    work_slack: int | None = None
    needs_budget: bool = False
    threads: Count = 1
    tunables: Mapping[str, tuple[int | float, int | float, int | float]] = {}
    act_batch: Callable[[Any, Budget], Any] | None = None
    batch_size: Annotated[int, Meta(ge=1, le=65_536)] = 32


class EvaluatorMembers(PartMembers, frozen=True, kw_only=True):
    value: Callable[[Any], float] | None = None
    values: Callable[[Any], Any] | None = None
    symmetric: bool = False
    features: Callable[[Any], Mapping[str, float]] | None = None


class ObjectiveMembers(Struct, frozen=True, kw_only=True):
    other_end: Callable[[Any], float] | None = None
    with_range: Callable[[float, float], Any] | None = None


class ExporterMembers(Struct, frozen=True, kw_only=True):
    exhibits: bool = False
    files: Callable[[Any], Mapping[str, str]] | None = None


class GameMembers(Struct, frozen=True, kw_only=True):
    start: Callable[[int], Any]
    seats: int = 1
    seat_names: Sequence[str] = ()
    move_name: str = "move"
    scoring: ScoringName | None = None
    score_range: Any = None
    constant_sum: bool | None = None
    perfect_information: bool = False
    metrics: Sequence[str] = ()
    max_moves: Count | None = None
    deterministic: bool = True
    openings: Count | None = None
    opening_id: Callable[[int], str] | None = None
    seed_bits: int = 63
    family: str | None = None
    program: str = "program"
    has_moves: bool = True
    global_generators: bool = True
    tiles: Mapping[str, Tile] = {}
    panels: Callable[[Any], Iterable[Bars | Scatter]] | None = None
    batch: Callable[[list[Any]], Any] = list
    mirror: Callable[[Any], Any] | None = None
    luck: Callable[[Any, int, list[Any], int], Iterable[Any]] | None = None
    luck_model: str | None = None
    root_simulator: Callable[[], Any] | None = None


def read_members(record: type[Members], component: object) -> Members:
    """A member that is absent or None takes the record's default."""
    found = {name: getattr(component, name, None) for name in record.__struct_fields__}
    return record(**{name: value for name, value in found.items() if value is not None})


def checked_members(record: type[Members], component: object) -> Members:
    """The same, but a method that cannot be called, or a value of the wrong type, is refused."""
    members, checked = read_members(record, component), {}
    for name, annotation in _annotations(record).items():
        value = getattr(members, name)
        try:
            if "Callable" in str(annotation) and not (value is None or callable(value)):
                raise ValidationError("Expected a method")
            if name in _PLAIN:
                checked[name] = convert(
                    value.tolist() if hasattr(value, "tolist") else value, annotation
                )
        except ValidationError as error:
            words = [
                it for kind in get_args(annotation) for it in get_args(kind) if type(it) is str
            ]
            hint = f" {suggest(value, words)}" if words and isinstance(value, str) else ""
            raise InputError(
                f"it has {name} = {value!r:.80}, and Arena reads that member: {error}.{hint}"
                " Correct it, or rename it if it is for something else."
            ) from None
    return replace(members, **checked)


@functools.cache
def _annotations(record: type[Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in fields(record)}


def near_misses(component: object, known: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each attribute that looks like a misspelling of a member that is absent, with that member."""
    names = [name for name in dir(component) if not name.startswith("_")]
    absent = [name for name in known if name not in names]
    for name in names:
        if name not in known and (close := get_close_matches(name.lower(), absent, 1, _SIMILARITY)):
            yield name, close[0]
