"""A design: games × sides × format × seeds × limits × gates. A plain match is the smallest."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr, replace

from arena.design.formats import Field, Format, HeadToHead, OneSeat, Seating, Tables
from arena.design.sides import Absent, Side
from arena.play.games import ADJUSTED, CORE_METRICS
from arena.play.luck import MeasureLuck
from arena.play.machines import MeasureSpeed
from arena.play.playing import Play
from arena.play.records import Limits
from arena.play.seating import Seated
from arena.seeds.ledger import SeedRequest
from arena.specs.entries import Entry, GameEntry
from arena.specs.recipe import Recipe, digest
from arena.stats.sequential import Sprt
from arena.store.documents import to_json

About = Literal["policies", "methods", "mixed"]

ROUNDING = 1e-7  # by which exact scores may differ


class Participants(Struct, frozen=True, kw_only=True, dict=True):
    """One game, and all who play it."""

    game: GameEntry
    policies: list[Side]  # the sides, a group's members together; and then the field
    field: list[int | None] = []  # indices into `policies`, with None for a copy of the side
    score_range: tuple[float, float] | None = None  # the user's, in place of the game's
    luck_model: Entry | None = None
    luck_fit: bool = False  # whether each policy's earlier games scale what the model finds
    luck_is_exact: bool = False  # whether practice found that the model leaves none at all
    name: str | None = None  # in a suite, which normalises `low` to 0 and `high` to 1
    low: float = 0.0
    high: float = 1.0

    def __post_init__(self) -> None:
        if self.game.perfect_information:  # Nothing is hidden, so no result needs the mark.
            unmarked = [
                replace(each, traits=replace(each.traits, reads_hidden=False))
                for each in self.policies
            ]
            force_setattr(self, "policies", unmarked)

    @property
    def key(self) -> str:
        """What gates and reports call this game."""
        return self.name or self.game.label

    @cached_property
    def sides(self) -> list[Side]:
        """Each member of a group stands here by itself."""
        return [each for each in self.policies if each.role != "field"]

    @cached_property
    def members(self) -> list[list[int]]:
        """For each side, the places of its members. One that is no group has one."""
        places: dict[object, list[int]] = {}
        for place, each in enumerate(self.sides):
            places.setdefault((each.group, each.role) if each.group else place, []).append(place)
        return list(places.values())

    @property
    def side_names(self) -> list[str]:
        return [self.sides[it[0]].group or self.sides[it[0]].title for it in self.members]

    @property
    def field_members(self) -> list[Side | None]:
        return [None if index is None else self.policies[index] for index in self.field]

    @property
    def sides_meet(self) -> bool:
        return self.game.seats > 1 and not self.field

    @property
    def is_own_field(self) -> bool:
        """Whether the sides play in a field of themselves, as those of a general-sum match do."""
        return 0 in self.field

    @property
    def known_range(self) -> tuple[float, float] | None:
        return self.score_range or self.game.score_range

    @property
    def adjusted_range(self) -> tuple[float, float] | None:
        """Before it is widened to hold those seen."""
        if self.luck_is_exact:
            return -ROUNDING, ROUNDING
        return self.known_range  # The worst game may have had no luck that could be measured.

    @property
    def fits_luck(self) -> bool:
        return self.luck_fit and not self.luck_is_exact

    @property
    def metrics(self) -> list[str]:
        own = [*CORE_METRICS, *self.game.metrics, *([ADJUSTED] if self.luck_model else [])]
        return list(dict.fromkeys([*own, *self.charges]))

    @cached_property
    def charges(self) -> list[str]:
        """The metrics that its policies may charge. A game's own metric keeps its name."""
        names = (name for side in self.policies for name in side.traits.charges)
        taken = {*CORE_METRICS, ADJUSTED, *self.game.metrics}
        return [name for name in dict.fromkeys(names) if name not in taken]

    @cached_property
    def waits(self) -> bool:
        return any(each.traits.waits for each in self.policies)

    def waits_in(self, seating: Seating) -> bool:
        return any(self.policies[index].traits.waits for index in seating)

    @property
    def has_luck(self) -> bool:
        """Whether there is any that could be measured."""
        is_stated = self.game.luck == "choices" and any(each.states for each in self.policies)
        return is_stated or self.game.luck in ("own", "chance")

    @property
    def main_metric(self) -> str:
        """What the default gate and a sequential test go by."""
        return ADJUSTED if self.luck_model else "score"

    @property
    def components(self) -> list[Entry]:
        """All but the game."""
        return [*self.policies, *filter(None, [self.luck_model])]

    @property
    def block_games(self) -> int:
        """The games on each seed of a match between two policies."""
        if self.sides_meet:
            return len(HeadToHead(self.game.seats, [(0, 1)]).seatings)
        field = [0, 1] if self.is_own_field else [it and it + 2 for it in self.field]
        return len(Field(2, self.game.seats, field).seatings)

    def with_sides(self, sides: Sequence[Side]) -> Self:
        """Other sides, in the same game and field."""
        shift = len(sides) - len(self.sides)
        field = [None if index is None else index + shift for index in self.field]
        return replace(self, policies=[*sides, *self.policies[len(self.sides) :]], field=field)

    def with_recipes(self, change: Callable[[Recipe], Recipe]) -> Self:
        model = self.luck_model
        return replace(
            self,
            game=replace(self.game, recipe=change(self.game.recipe)),
            policies=[replace(each, recipe=change(each.recipe)) for each in self.policies],
            luck_model=model and replace(model, recipe=change(model.recipe)),
        )


class Part(Participants, frozen=True, kw_only=True):
    """One game of a design, with its seeds, its limits and who meets whom."""

    seeds: SeedRequest
    limits: Limits
    gauntlet: bool = False
    tables: list[Seating] = []  # of sides, if they do not simply meet in every pair
    one_way: bool = False  # whether the sides go round each table in one direction only

    @cached_property
    def meetings(self) -> list[Seating]:
        """The sides that meet. A group meets by each of its members."""
        sides = range(len(self.members))
        if self.gauntlet:
            return [(0, other) for other in sides[1:]]
        return self.tables or list(itertools.combinations(sides, 2))

    @cached_property
    def format(self) -> Format:
        sides, seats = len(self.sides), self.game.seats
        if not self.sides_meet:
            return Field(sides, seats, self.field) if self.field else OneSeat(sides)
        if self.tables and len(self.tables[0]) > 2:
            return Tables(self.tables, self.one_way)
        pairs = (itertools.product(*(self.members[it] for it in each)) for each in self.meetings)
        return HeadToHead(seats, sorted(itertools.chain(*pairs)))

    @property
    def longest_limits(self) -> Limits:
        return self.limits.with_odds(max(each.odds for each in self.policies))

    def terms(self) -> dict[str, Any]:
        return {
            "game": self.game.fingerprint,
            "policies": [[it.fingerprint, it.registered_name, it.odds] for it in self.policies],
            "field": [] if self.is_own_field else self.field,  # which practice games may decide
            "score_range": self.score_range,
            "luck": self.luck_model and [self.luck_model.fingerprint, self.luck_fit],
            "suite": self.name and [self.name, self.low, self.high],
            "limits": self.limits,
            "gauntlet": self.gauntlet,
        }

    def key_of(self, seating: Seating) -> str:
        """With a seed, this identifies a deterministic game."""
        return lineup_key(self.game, [self.policies[index] for index in seating], self.limits)

    def repeats(self, seating: Seating) -> bool:
        """Whether these games would come out the same in any run."""
        deterministic = all(self.policies[index].traits.deterministic for index in seating)
        return deterministic and self.game.deterministic and not self.limits.timed

    def is_played(self, seating: Seating) -> bool:
        """Imported scores have a seating, and no games."""
        return not any(self.policies[index].scores_from for index in seating)

    def seated(self, seating: Seating) -> tuple[Seated, ...]:
        policies = (self.policies[index] for index in seating)
        return tuple(Seated(it.recipe, self.limits.with_odds(it.odds), it.anew) for it in policies)

    def play_task(self, seating: Seating, seeds: list[int]) -> Play:
        """Its games are neither sealed nor measured for luck."""
        return Play(game=self.game, seated=self.seated(seating), seeds=seeds)

    def speed_task(self) -> MeasureSpeed | None:
        """The reference speed is the baseline's, or else the first side's."""
        if self.limits.reference_speed is None:
            return None
        side = next((each for each in self.sides if each.role == "baseline"), self.sides[0])
        policy = Seated(side.recipe, self.limits)
        return MeasureSpeed(game=self.game, policy=policy, title=side.title)

    def luck_task(self, seating: Seating) -> MeasureLuck | None:
        if (model := self.luck_model) is None:
            return None
        stating = tuple(
            it.recipe if it.states else None for it in map(self.policies.__getitem__, seating)
        )
        return MeasureLuck(game=self.game, model=model.recipe, limits=self.limits, stating=stating)


def lineup_key(game: GameEntry, seated: Sequence[Side], limits: Limits) -> str:
    budgets = [msgspec.to_builtins(limits.with_odds(each.odds)) for each in seated]
    budget = budgets[0] if all(each == budgets[0] for each in budgets) else budgets
    return digest([game.fingerprint, [each.fingerprint for each in seated], budget])


class Imported(Struct, frozen=True):
    """Where games that were played elsewhere came from."""

    source: str
    content: str  # their hash


class Round(Struct, frozen=True):
    number: int
    of: int


class Dropped(Struct, frozen=True):
    """A side that left a halving, with the round that it reached and its value there."""

    label: str
    fingerprint: str
    round: int
    seeds: int
    value: float | None


class Design(Struct, frozen=True, kw_only=True):
    """Every part has the same sides, in the same order."""

    parts: list[Part]
    paired: bool = False  # whether it judges its first side against its second
    pooled: bool = False  # whether a side's result pools several members, or several games
    gates: list[str] = []
    objectives: list[str] = []  # the fingerprints of those in the gates
    sprt: Sprt | None = None
    head_to_head: bool = False  # whether a match's sides meet even in a general-sum game
    trust_work: bool = False
    games_each: int | None = None
    roster: str | None = None  # if it is that roster's tournament: its path from the store
    absent: list[Absent] = []
    round: Round | None = None  # of a halving
    dropped: list[Dropped] = []  # in its earlier rounds, the latest first
    chosen_from: int = 1  # how many groups the candidate's own members were chosen from
    imported: Imported | None = None
    in_order: bool = False  # whether it is a history, whose sides are shown as series

    @property
    def first(self) -> Part:
        return self.parts[0]

    @property
    def about(self) -> About:
        groups = {len(places) > 1 for places in self.first.members}
        return "mixed" if len(groups) > 1 else "methods" if any(groups) else "policies"

    @property
    def metrics(self) -> list[str] | dict[str, list[str]]:
        """As gates take them: by game, if results are pooled."""
        return {it.key: it.metrics for it in self.parts} if self.pooled else self.first.metrics

    @property
    def title(self) -> str:
        if self.in_order:
            names = (each.series or each.group or each.title for each in self.first.sides)
            return f"History of {', '.join(dict.fromkeys(names))}"
        return (" vs " if self.paired else ", ").join(self.first.side_names)

    @property
    def score_sources(self) -> list[str]:
        """The files of its sides that are imported scores."""
        return list(dict.fromkeys(filter(None, (it.scores_from for it in self.first.policies))))

    def terms(self) -> dict[str, Any]:
        """What a registration hashes of it, beside its seeds and tables: no path, and no label."""
        own = msgspec.structs.asdict(self)
        own |= {"parts": [it.terms() for it in self.parts], "dropped": None}
        plain: dict[str, Any] = json.loads(
            to_json(own | {"absent": [(it.name, it.status, it.version) for it in self.absent]})
        )
        return plain

    def is_met_by(self, stored: Design) -> bool:
        """Whether a stored design is this one, whichever tables were drawn for it."""
        pairs = zip(self.parts, stored.parts, strict=False)
        return self.terms() == stored.terms() and all(a.seeds.is_met_by(b.seeds) for a, b in pairs)

    def with_parts(self, change: Callable[[Part], Part]) -> Design:
        return replace(self, parts=list(map(change, self.parts)))

    def with_only(self, sides: Sequence[int]) -> Design:
        """These of its sides, in this order. Any tables are still to be chosen."""

        def change(part: Part) -> Part:
            kept = [part.sides[place] for side in sides for place in part.members[side]]
            return replace(part.with_sides(kept), tables=[])

        return self.with_parts(change)

    def fingerprint_of(self, side: int) -> str:
        """A group's, or that of a side that differs by game, is the hash of its policies'."""
        own = {part.sides[at].fingerprint for part in self.parts for at in part.members[side]}
        return digest(sorted(own)) if len(own) > 1 else own.pop()

    def of_part(self, part: Part) -> Design:
        """One game of a pooled design, as the run that holds its games and ranks its members."""
        return Design(
            parts=[replace(part, name=None, low=0.0, high=1.0)],
            trust_work=self.trust_work,
            games_each=self.games_each,
            roster=self.roster,
            round=self.round,
            imported=self.imported,
        )
