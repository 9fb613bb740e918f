"""From what a user typed, and a roster if there is one, to the participants of one game."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from arena.design import series
from arena.design.imported import ImportedSides, check_scores
from arena.design.loader import Loader
from arena.design.model import Participants
from arena.design.naming import MAX_POLICIES, name_and_spec, spec_text
from arena.design.refusals import Refusal, Refused
from arena.design.request import Options
from arena.design.rosters.file import Roster
from arena.design.rosters.last_working import failing_practice, with_last_working
from arena.design.rosters.loading import Loaded, RosterLoader
from arena.design.rosters.plans import Listed
from arena.design.runs import last_tournament
from arena.design.sides import (
    SELF,
    Absent,
    Role,
    Side,
    check_names,
    squeezed,
    told_apart,
    with_odds,
)
from arena.design.terms import limits_for
from arena.errors import InputError, suggest
from arena.events import Caution
from arena.play.games import checked_range
from arena.plugin.names import fold
from arena.specs.entries import GameEntry, name_of_game
from arena.specs.syntax import one_or_many
from arena.specs.toml_file import at
from arena.store.store import Store

_VERSION = re.compile(r"[\w-]+@[\w./~^-]+(?<!\.py)")


def roster_name(store: Store, roster: Roster) -> str:
    """It stays the same when the roster and the store move together."""
    return os.path.relpath(roster.path.resolve(), store.path.parent)


class Entrants:
    """A roster's names come before any other spec.

    `flags` are the options of `place`. `source` is their file, if they were not typed. `key` is
    the game's in a suite. An `imported_game` is known only from the scores that were imported.
    """

    def __init__(
        self,
        loader: Loader,
        flags: Options,
        place: str,
        roster: Roster | None,
        source: object,
        imported_game: GameEntry | None = None,
        key: str | None = None,
    ) -> None:
        self._imported_game, self._key = imported_game, key
        self._imported = ImportedSides(loader)
        self._versions: dict[str, Listed] = {}  # those that have been named
        self._loader, self.roster, self._source = loader, roster, source
        self.options, self._from_roster = roster.under(flags, place) if roster else (flags, set())

    @cached_property
    def roster_loader(self) -> RosterLoader:
        assert self.roster
        written = (getattr(self.options, it, None) for it in ("output", "report", "curves"))
        outputs = [Path(each) for each in written if each]
        return RosterLoader(self._loader, self.roster, self._named_game, outputs)

    @cached_property
    def _named_game(self) -> GameEntry | None:
        """A roster's sides are tried against it one by one."""
        if self.roster is None or self.options.game is None:
            return self._imported_game
        with self.reading("game") as loader:
            return loader.game_for(self.options.game)

    @contextlib.contextmanager
    def reading(self, option: str) -> Iterator[Loader]:
        """An option that comes from the roster has its paths start there, and its errors say so."""
        if self.roster and option in self._from_roster:
            with at(self.roster.path, option):
                yield self._loader.at(self.roster.base)
        else:
            with at(self._source, option):
                yield self._loader

    def sides(self, texts: Sequence[str], role: Role, loader: Loader | None = None) -> list[Side]:
        """A group gives all its members. A side of the roster that cannot play is bad input."""
        names = self.names_of(texts)
        wanted = [name for each in names.values() for name in each]
        loaded = self.load(wanted)
        for each in loaded.absent:
            if each.status == "absent":
                raise InputError(f"{each.name} cannot play. {each.error}")
            text = f"{each.name} plays as its last working version. The newest is broken:"
            self._loader.emit(Caution(f"{text} {each.error.splitlines()[0]}"))
        if late := [name for name in wanted if name not in loaded.sides]:
            raise InputError(f"{late[0]} is still being copied in. Try again when it is whole.")
        found = {text: [loaded.sides[name] for name in own] for text, own in names.items()}
        for text in (each for each in texts if each not in found):
            if imported := self._imported.sides(text, self._game_names):
                found[text] = imported
        others = iter(
            self._from_specs([it for it in texts if it not in found], loader or self._loader)
        )
        return [
            replace(side, role=role) for text in texts for side in found.get(text) or [next(others)]
        ]

    def _game_names(self) -> list[str]:
        """What a file of scores may call this game."""
        if self._imported_game:
            return [self._imported_game.label]
        return list(filter(None, [self._key, self.options.game]))

    def expanded(self, texts: Sequence[str], whole: bool = False) -> list[str]:
        """With each range as its versions; and if `whole`, each series too."""

        def versions(text: str) -> list[str]:
            own = self.roster and self.roster_loader.versions.expanded(spec_text(text), whole)
            if own or self.names_of([text]):
                return own or [text]
            return self._imported.expanded(text, whole) or [text]

        return [each for text in texts for each in versions(text)]

    def size_of(self, text: str) -> int:
        """How many policies this side has."""
        own = self.names_of([text]).get(text) or self._imported.sides(text, self._game_names)
        return len(own or [text])

    def names_of(self, texts: Sequence[str]) -> dict[str, list[str]]:
        """For each text that names a side of the roster: its name there, or its members'."""
        known: dict[str, list[str]] = {}
        for name, listed in self.roster_loader.listed().items() if self.roster else ():
            for key in filter(None, (name, listed.group)):
                known.setdefault(squeezed(key), []).append(name)
        keys = {text: squeezed(spec_text(text)) for text in texts} if known else {}
        names = {}
        for text, key in keys.items():
            if key in known:
                names[text] = known[key]
            elif members := self.roster_loader.versions.listed(text):
                self._versions |= members
                names[text] = list(members)
        return names

    def load(self, names: Collection[str]) -> Loaded:
        if not names:
            return Loaded({}, [], [])
        listed = (self.roster_loader.listed() | self._versions).items()
        wanted = {key: it for key, it in listed if key in names or it.group in names}
        if refused := next((each for each in wanted.values() if each.refusal), None):
            raise InputError(f"{refused.series}: {refused.refusal}")
        loaded = self.roster_loader.load(wanted)
        if not (self.roster and self.roster.file.keep_last_working):
            return loaded
        store, game = self._loader.store, self._named_game
        last = last_tournament(store, roster_name(store, self.roster))
        parts = last.design.parts if last else []
        alike = [it for it in parts if len(parts) == 1 or (game and it.game.spec == game.spec)]
        earlier = [side for part in alike for side in part.policies]
        return with_last_working(loaded, earlier, self.roster_loader, self._failing_practice)

    def _failing_practice(self, sides: list[Side]) -> Iterator[Absent]:
        game = self._named_game or self._loader.game_for(None, sides)
        alone = Participants(
            game=game, policies=sides, score_range=_score_range(self.options.score_range)
        )
        return failing_practice(alone, limits_for(alone, self.options), self._loader.workers)

    def others_than(self, texts: Sequence[str]) -> list[str]:
        """The sides of the roster that are neither among these nor in the field."""
        named = self.names_of([*texts, *one_or_many(self.options.field)]).values()
        taken = set(itertools.chain(*named))
        listed = self.roster_loader.listed() if self.roster else {}
        return list(
            dict.fromkeys(it.group or key for key, it in listed.items() if key not in taken)
        )

    def participants(self, sides: Sequence[Side]) -> Participants:
        options = self.options
        with self.reading("field") as loader:
            policies, field = self._with_field(sides, loader)
        policies = told_apart(policies)
        with self.reading("odds"):
            policies = with_odds(policies, options.odds)
        with at(self._source, "candidates"):
            check_names(policies)
        game = self._named_game
        with self.reading("game") as loader:
            if game and not self._imported_game:
                loader.check_game(game, [each for each in policies if not each.recipe.log])
            game = game or loader.game_for(options.game, policies)
        with self.reading("field"):
            if field and game.seats == 1:
                raise Refused(Refusal.FIELD_OF_ONE_SEAT, game.label)
        with self.reading("score_range"):
            score_range = _score_range(options.score_range)
        found = Participants(game=game, policies=policies, field=field, score_range=score_range)
        check_scores(self._loader.store, found)
        with self.reading("luck" if options.luck_model is None else "luck_model") as loader:
            return _with_luck(loader, found, options)

    def _from_specs(self, texts: Sequence[str], loader: Loader) -> list[Side]:
        try:
            resolver = loader.resolver
            named = [name_and_spec(resolver, text) for text in texts]
            entries = loader.entries([spec for _, spec in named])
        except InputError as error:
            if versions := [it for it in texts if not self.roster and _VERSION.fullmatch(it)]:
                text = f"{versions[0]} would be a version of a roster's side. Give --roster FILE."
                raise InputError(text) from None
            names = [*self.others_than([]), *self._imported.names]
            hints = (suggest(text, names) for text in texts if names and text.isidentifier())
            if hint := next((each for each in hints if each.startswith("Did")), None):
                start = "The roster has" if self.roster else "There is"
                raise InputError(f"{start} no such side. {hint}\nAs a spec: {error}") from None
            raise
        sides = [Side.of(it, "entrant", name) for (name, _), it in zip(named, entries, strict=True)]
        steps = [series.step_in(each.name or "") for each in sides]
        return [
            replace(it, series=at[0], step=at[1]) if at else it
            for it, at in zip(sides, steps, strict=True)
        ]

    def _with_field(
        self, sides: Sequence[Side], loader: Loader
    ) -> tuple[list[Side], list[int | None]]:
        """A group in the field is there by each of its members."""
        texts = list(map(spec_text, one_or_many(self.options.field)))
        if len(texts) > MAX_POLICIES:
            raise InputError(f"A field takes up to {MAX_POLICIES:,} policies, not {len(texts):,}.")
        others = [text for text in dict.fromkeys(texts) if fold(text.strip()) != SELF]
        names, counter = self.names_of(others), itertools.count(len(sides))
        places = {text: [next(counter) for _ in names.get(text, [text])] for text in others}
        field: list[int | None] = [place for text in texts for place in places.get(text, [None])]
        return [*sides, *self.sides(others, "field", loader)], field


def _score_range(given: Sequence[float] | None) -> tuple[float, float] | None:
    if given is not None and checked_range(given) is None:
        raise InputError(
            f"score_range is the lowest and the highest score, such as 0,500, not {given!r}."
        )
    return checked_range(given)


def _with_luck(loader: Loader, participants: Participants, options: Options) -> Participants:
    """Adds the evaluator that is named, or the game's own. Naming one asks for luck too."""
    spec, game = options.luck_model, participants.game
    if not (options.luck or options.luck_fit) and spec is None:
        return participants
    if not participants.has_luck:
        raise Refused(Refusal.NO_LUCK, game.label)
    if seers := [each for each in participants.policies if each.traits.reads_hidden]:
        raise Refused(Refusal.FORESEEN_LUCK, seers[0].label)
    usual = loader.live_games.get(game).members.luck_model or "rollouts" * (game.luck != "own")
    if not (spec := spec or usual):
        raise InputError(f"{game.label} has no luck model of its own. Name one: --luck-model SPEC.")
    [model], name = loader.entries([spec], "evaluator"), name_of_game(game.recipe)
    if model.recipe.name == "rollouts" and game.luck == "own":
        raise InputError(f"{game.label} measures its own luck, with an evaluator. Name one.")
    if other := min(set(model.traits.games) - {name}, default=None):
        raise InputError(
            f"The luck model {model.label} is for {other}, but the game is {name}. Name another."
        )
    if not model.traits.deterministic:
        raise InputError(f"The luck model {model.label} is not deterministic. Name one that is.")
    return replace(participants, luck_model=model, luck_fit=options.luck_fit is not False)
