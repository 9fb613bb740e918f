"""From a request to a design, which is checked whole before anything is registered."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from msgspec.structs import asdict, replace

from arena.design.entrants import Entrants
from arena.design.imported import ImportedSides, design_of_scores
from arena.design.loader import Loader
from arena.design.model import Design, Part, Participants
from arena.design.refusals import Refusal, Refused
from arena.design.request import STAGE, STUDY_FILE, Options, declared_for, merged
from arena.design.rosters.file import Roster
from arena.design.sides import Absent, Role, Side, without_repeats
from arena.design.terms import gates_for, limits_for, sprt_for
from arena.errors import InputError, suggest
from arena.events import Caution
from arena.gates.expressions import Bound
from arena.gates.gate import default_gate, objectives_of
from arena.seeds.ledger import RESERVED
from arena.specs.syntax import one_or_many
from arena.specs.toml_file import at

Cast = list[Participants]  # for each game


class TooFewSides(InputError):
    """A roster has too few sides that can play. More may yet be handed in."""


class Drafter:
    """Keeps what it has loaded, so that drafting again costs only what has changed.

    `flags` are the options of `place`. `source` is their file, if they were not typed.
    """

    def __init__(
        self,
        loader: Loader,
        flags: Options,
        place: str,
        roster: Roster | None = None,
        source: object = None,
    ) -> None:
        self.loader, self.roster, self._source = loader, roster, source
        self.games: dict[str | None, Entrants] = {}  # by their names in a suite
        self.absent: list[Absent] = []
        self.arriving = False  # whether an entry was still being copied in
        self._scales = (
            {name: (it.low, it.high) for name, it in roster.file.games.items()} if roster else {}
        )
        self._scores: Design | None = None  # the import, if all that is asked for is in it
        if not (roster or flags.game):
            self._scores = ImportedSides(loader).import_of_all(getattr(flags, "subjects", ()))
        if self._scores:
            for part in self._scores.parts:
                self.games[part.name] = Entrants(loader, flags, place, None, source, part.game)
                self._scales[part.name or ""] = part.low, part.high
            return
        if roster is None or not roster.file.games:
            self.games[None] = Entrants(loader, flags, place, roster, source)
            return
        if flags.game is not None and flags.game not in roster.file.games:
            hint = suggest(flags.game, roster.file.games)
            raise InputError(f"{flags.game!r} is no game of the suite in {roster.path}. {hint}")
        for name in [flags.game] if flags.game else roster.file.games:
            own = roster.in_game(name)
            self.games[name] = Entrants(
                loader, replace(flags, game=None), place, own, source, key=name
            )

    @property
    def first(self) -> Entrants:
        return next(iter(self.games.values()))

    def sides(self, texts: Sequence[str], role: Role) -> list[list[Side]]:
        """For each game."""
        return [entrants.sides(texts, role) for entrants in self.games.values()]

    def pair(self, candidate: str, baseline: str) -> Cast:
        by_game = []
        for entrants in self.games.values():
            sides = entrants.sides([candidate, baseline], "baseline")
            own = entrants.size_of(candidate)
            by_game.append([*(replace(it, role="candidate") for it in sides[:own]), *sides[own:]])
        return self.cast(by_game)

    def everyone(self, texts: Sequence[str]) -> Cast:
        """These sides and the rest of the roster."""
        texts = self.first.expanded(texts)
        present = self.those_that_play(self.first.others_than(texts))
        named = self.sides(texts, "entrant")
        return self.enough([[*own, *rest] for own, rest in zip(named, present, strict=True)])

    def those_that_play(self, texts: Sequence[str]) -> list[list[Side]]:
        """Of these sides of the roster, for each game. One with a member that cannot is absent."""
        names = [list(it.names_of(texts).values()) for it in self.games.values()]
        loaded = [
            it.load([name for side in own for name in side])
            for it, own in zip(self.games.values(), names, strict=True)
        ]
        late = (name for each in loaded for name in each.arriving if name not in each.sides)
        absent = {name: Absent(name, "It is still being copied in.", "arriving") for name in late}
        self.absent = list((absent | {it.name: it for own in loaded for it in own.absent}).values())
        self.arriving = any(each.arriving for each in loaded)
        is_whole = [
            all(
                name in each.sides
                for each, side in zip(loaded, sides, strict=True)
                for name in side
            )
            for sides in zip(*names, strict=True)
        ]
        return [
            [each.sides[name] for side in itertools.compress(own, is_whole) for name in side]
            for each, own in zip(loaded, names, strict=True)
        ]

    def enough(self, by_game: Sequence[Sequence[Side]]) -> Cast:
        """Their cast, if they are enough for a tournament."""
        if self.roster and not by_game[0]:
            raise self._too_few(0)
        cast = self.cast(by_game)
        if self.roster and cast[0].sides_meet and len(cast[0].members) < 2:
            raise self._too_few(1)
        return cast

    def cast(self, by_game: Sequence[Sequence[Side]]) -> Cast:
        cast = []
        for (name, entrants), sides in zip(self.games.items(), by_game, strict=True):
            own = entrants.participants(sides)
            low, high = self._scales.get(name or "", (0.0, 1.0))
            cast.append(replace(own, name=name, low=low, high=high) if name else own)
        _check_members(cast)
        if any(map(_needs_play_of_scores, cast)):
            raise Refused(Refusal.IMPORTED_SCORES)
        return cast

    def design(self, cast: Cast, stage: Options | None = None, key: str = "") -> Design:
        """With seeds and limits: the command's; or those of a stage, which is `key` in its file."""
        if self._scores:
            return design_of_scores(self.loader.store, cast)
        parts = []
        for entrants, participants in zip(self.games.values(), cast, strict=True):
            options = _of_stage(stage, entrants) if stage else entrants.options
            with at(stage and self._source, key):
                limits = limits_for(participants, options)
            option = "cohort" if options.seeds is None else "seeds"
            with entrants.reading(f"{key}.{option}" if key else option) as loader:
                sequential = options.sprt is not None and stage is None
                ledger = loader.ledger(participants.game)
                seeds = ledger.request(options.cohort, options.seeds, loader.base, sequential)
            parts.append(Part(**asdict(participants), seeds=seeds, limits=limits))
        pooled = any(
            each.name or any(it.group or it.scores_from for it in each.sides) for each in cast
        )
        meet, trusted = bool(entrants.options.head_to_head), bool(options.trust_work)
        return Design(parts=parts, pooled=pooled, head_to_head=meet, trust_work=trusted)

    def with_test(self, design: Design, stage: Options | None = None, key: str = "") -> Design:
        """With the gates and the sequential test. Only a command has a default gate."""
        options, prefix = stage or self.first.options, f"{key}." * bool(key)
        with self.first.reading(f"{prefix}sprt"):
            sprt = sprt_for(design, options)
        usual = default_gate(design.first.main_metric, of_groups=design.about != "policies")
        default = [] if sprt or stage else [usual]
        with self.first.reading(f"{prefix}gates") as loader:
            gates = gates_for(one_or_many(options.gates) or default, loader.resolver, design)
        bounds = (it for gate in gates for it in gate.terms if isinstance(it, Bound))
        if design.score_sources and (sprt or not all(each.by_range for each in bounds)):
            raise Refused(Refusal.IMPORTED_SCORES)
        texts, objectives = [gate.text for gate in gates], objectives_of(gates)
        return replace(design, paired=True, gates=texts, objectives=objectives, sprt=sprt)

    def entered_once(self, design: Design) -> Design:
        """Without a side that repeats another."""
        if design.pooled:
            return design
        sides = design.first.sides
        kept = without_repeats(sides)
        firsts, entered = {each.player: each for each in reversed(kept)}, set(map(id, kept))
        for side in (each for each in sides if id(each) not in entered):
            text = f"{side.title} has the fingerprint of {firsts[side.player].title}"
            self.loader.emit(Caution(f"{text}, so it is entered once."))
        return design.with_parts(lambda part: part.with_sides(kept))

    def refuse_reserved(self, design: Design) -> None:
        """For a design that is to choose a side."""
        for part in design.parts:
            reserved = self.loader.ledger(part.game).with_role(*RESERVED)
            if part.seeds.pool.head(part.seeds.count) & reserved:
                raise Refused(Refusal.CHOOSING_ON_RESERVED)

    def _too_few(self, count: int) -> TooFewSides:
        assert self.roster
        errors = "".join(f"\n{each.name}: {each.error}" for each in self.absent)
        return TooFewSides(
            f"{self.roster.path} has too few sides that can play: {count}. Add some;"
            f" `arena new-bot` writes a starter.{errors}"
        )


def _needs_play_of_scores(game: Participants) -> bool:
    roles = {each.role for each in game.policies if each.scores_from}
    return "field" in roles or bool(roles and (game.sides_meet or game.luck_model))


def _of_stage(stage: Options, entrants: Entrants) -> Options:
    """A stage takes the limits that it lacks, and never the seeds or the gates."""
    shared = (each.name for each in declared_for(STAGE) if STUDY_FILE in each.option.places)
    return merged(stage, entrants.options, shared)[0]


def _check_members(cast: Cast) -> None:
    """Members stand for independent training runs, and every game must weigh a side alike."""
    first = cast[0]
    for game in cast:
        for name, places, expected in zip(
            game.side_names, game.members, first.members, strict=False
        ):
            firsts: dict[str, Side] = {}
            for member in (game.sides[place] for place in places):
                if (twin := firsts.setdefault(member.fingerprint, member)) is not member:
                    raise InputError(
                        f"{twin.title} and {member.title} are one policy, so they are not two"
                        " training runs. Remove one, or put {member} in the side's policy."
                    )
            if len(places) != len(expected):
                raise InputError(
                    f"{name} has {len(expected)} members in {first.key}, and {len(places)} in"
                    f" {game.key}. Give it as many in each: to drop the runs that failed would"
                    " flatter it."
                )
    if len({each.sides_meet for each in cast}) > 1:
        raise Refused(Refusal.PARTLY_MEETING_SUITE)
