"""From what a user typed, and a roster if there is one, to the participants of a run."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from arena.errors import InputError, suggest
from arena.experiments.terms import with_score_range
from arena.plugin.names import fold
from arena.rosters.file import Roster, read_roster
from arena.rosters.loading import Loaded, RosterLoader
from arena.running.luck import with_luck
from arena.running.naming import MAX_POLICIES, sides_of, spec_text
from arena.running.options import Options
from arena.running.sides import SELF, Participants, Role, Side, check_names, squeezed, with_odds
from arena.running.workspace import PathLike, Workspace
from arena.seeds.ledger import SeedRequest
from arena.specs.entries import GameEntry
from arena.specs.syntax import one_or_many
from arena.specs.toml_file import at


@dataclass(frozen=True)
class Asked:
    """A command's options, with its roster's wherever it gave none."""

    options: Options
    roster: Roster | None = None
    from_roster: Collection[str] = ()

    @classmethod
    def of(cls, flags: Options, roster: PathLike | None) -> Asked:
        if roster is None:
            return cls(flags)
        found = read_roster(roster)
        options, from_roster = found.under(flags)
        return cls(options, found, from_roster)


class Entrants:
    """A roster's names come before any other spec."""

    def __init__(self, workspace: Workspace, asked: Asked) -> None:
        self._workspace, self._asked = workspace, asked
        self.options, self.roster = asked.options, asked.roster

    @cached_property
    def loader(self) -> RosterLoader:
        assert self.roster
        return RosterLoader(self._workspace, self.roster, self._named_game)

    @cached_property
    def _named_game(self) -> GameEntry | None:
        """A roster's sides are tried against it one by one."""
        if self.roster is None or self.options.game is None:
            return None
        with self.reading("game"):
            return self._workspace.game_for(self.options.game)

    @contextlib.contextmanager
    def reading(self, option: str, source: object = None) -> Iterator[None]:
        """An option that comes from the roster has its paths start there, and its errors say so."""
        if self.roster and option in self._asked.from_roster:
            with self._workspace.based_at(self.roster.base), at(self.roster.path, option):
                yield
        else:
            with at(source, option):
                yield

    def sides(
        self, texts: Sequence[str], roles: Role | Sequence[Role], groups: bool = False
    ) -> list[Side]:
        """One role serves for all. A side of the roster that cannot play is bad input here.

        Where `groups` are allowed, each gives all its members.
        """
        each_role = [roles] * len(texts) if isinstance(roles, str) else roles
        names = self.names_of(texts)
        if not groups and self.roster and self.roster.has_group(list(names)):
            raise InputError("A group can be a side of a match or a tournament, and nothing else.")
        wanted = [name for each in names.values() for name in each]
        loaded = self.load(wanted)
        for absent in loaded.absent:
            raise InputError(f"{absent.name} cannot play. {absent.error}")
        for name in set(wanted) - loaded.sides.keys():
            raise InputError(f"{name} is still being copied in. Try again when it is whole.")
        others = iter(self._from_specs([text for text in texts if text not in names]))
        return [
            replace(side, role=role)
            for text, role in zip(texts, each_role, strict=True)
            for side in (
                map(loaded.sides.__getitem__, names[text]) if text in names else [next(others)]
            )
        ]

    def names_of(self, texts: Sequence[str]) -> dict[str, list[str]]:
        """For each text that names a side of the roster: its name there, or its members'."""
        known: dict[str, list[str]] = {}
        for name, listed in self.loader.listed().items() if self.roster else ():
            for key in filter(None, (name, listed.group)):
                known.setdefault(squeezed(key), []).append(name)
        keys = {text: squeezed(spec_text(text)) for text in texts} if known else {}
        return {text: known[key] for text, key in keys.items() if key in known}

    def load(self, names: Collection[str]) -> Loaded:
        if not names:
            return Loaded({}, [], [])
        return self.loader.load(
            {key: it for key, it in self.loader.listed().items() if key in names}
        )

    def others_than(self, texts: Sequence[str]) -> list[str]:
        """The sides of the roster that are neither among these nor in the field."""
        named = self.names_of([*texts, *one_or_many(self.options.field)]).values()
        taken, listed = set(itertools.chain(*named)), self.loader.listed() if self.roster else {}
        return list(
            dict.fromkeys(it.group or key for key, it in listed.items() if key not in taken)
        )

    def participants(self, sides: Sequence[Side], source: object = None) -> Participants:
        """`source` is the file that the options come from, if it is not the roster."""
        options, workspace = self.options, self._workspace
        with self.reading("field", source):
            policies, field = self._with_field(sides)
        with self.reading("odds", source):
            policies = with_odds(policies, options.odds)
        with at(source, "candidates"):
            check_names(policies)
        with self.reading("game", source):
            if game := self._named_game:
                workspace.check_game(game, [each for each in policies if not each.recipe.log])
            game = game or workspace.game_for(options.game, policies)
        participants = Participants(game=game, policies=policies, field=field)
        with self.reading("score_range", source):
            participants = with_score_range(participants, options.score_range)
        with self.reading("luck" if options.luck_model is None else "luck_model", source):
            return with_luck(workspace, participants, options)

    def seeds(self, game: GameEntry, sequential: bool = False) -> SeedRequest:
        options, workspace = self.options, self._workspace
        with self.reading("cohort" if options.seeds is None else "seeds"):
            ledger = workspace.ledger(game)
            return ledger.request(options.cohort, options.seeds, workspace.base, sequential)

    def _from_specs(self, texts: Sequence[str]) -> list[Side]:
        try:
            return sides_of(self._workspace, texts, "entrant")
        except InputError as error:
            names = self.others_than([])
            hints = (suggest(text, names) for text in texts if names and text.isidentifier())
            if hint := next((each for each in hints if each.startswith("Did")), None):
                raise InputError(
                    f"The roster has no such side. {hint}\nAs a spec: {error}"
                ) from None
            raise

    def _with_field(self, sides: Sequence[Side]) -> tuple[list[Side], list[int | None]]:
        texts = list(map(spec_text, one_or_many(self.options.field)))
        if len(texts) > MAX_POLICIES:
            raise InputError(f"A field takes up to {MAX_POLICIES:,} policies, not {len(texts):,}.")
        others = [text for text in dict.fromkeys(texts) if fold(text.strip()) != SELF]
        indices = [len(sides) + others.index(text) if text in others else None for text in texts]
        return [*sides, *self.sides(others, "field")], indices
