"""The optional members of components, read once into typed records. contracts.py explains each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, Literal, TypeVar

from msgspec import Struct

from arena.plugin.budget import Budget, Seat
from arena.plugin.drawing import Bars, Scatter, Tile

ScoringName = Literal["points", "outcome"]
Members = TypeVar("Members", bound=Struct)

EPISODE_MEMBERS = (
    *("end", "observe", "play", "scores", "to_act", "score", "seat"),
    *("metrics", "rules", "hidden", "opening", "can_win", "draw", "action_text", "close"),
)
_SIMILARITY = 0.85  # one slip in a word of seven letters


class PartMembers(Struct, frozen=True, kw_only=True):
    """What any part of a spec may declare. It counts for the policy that holds the part."""

    close: Callable[[], object] | None = None
    game: object = None
    check_game: Callable[[Any, Any], object] | None = None
    deterministic: bool = True
    reads_hidden: bool = False
    trained_on: range | Iterable[object] | None = None
    warnings: str | Iterable[str] = ()


class PolicyMembers(PartMembers, frozen=True, kw_only=True):
    reset: Callable[[Seat], object] | None = None
    game_ended: Callable[[str, tuple[float, ...]], object] | None = None
    metered: bool | None = None
    work_slack: int | None = None
    needs_budget: bool = False
    threads: int = 1
    tunables: Mapping[str, tuple[float, float, float]] = {}
    act_batch: Callable[[Any, Budget], Any] | None = None
    batch_size: int = 32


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
    scoring: object = None
    score_range: Any = None
    perfect_information: object = None
    metrics: Sequence[str] = ()
    max_moves: int | None = None
    deterministic: bool = True
    openings: int | None = None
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
    luck: Callable[[Any, int, list[Any], int], Iterable[float]] | None = None
    luck_model: str | None = None


def read_members(record: type[Members], component: object) -> Members:
    """A member that is absent or None takes the record's default."""
    found = {name: getattr(component, name, None) for name in record.__struct_fields__}
    return record(**{name: value for name, value in found.items() if value is not None})


def near_misses(component: object, known: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each attribute that looks like a misspelling of a member that is absent, with that member."""
    names = [name for name in dir(component) if not name.startswith("_")]
    absent = [name for name in known if name not in names]
    for name in names:
        if name not in known and (close := get_close_matches(name.lower(), absent, 1, _SIMILARITY)):
            yield name, close[0]
