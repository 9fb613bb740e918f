"""Sides that are known only by their results, which were imported."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import asdict, replace

from arena.design import series
from arena.design.loader import Loader
from arena.design.model import Design, Imported, Part, Participants
from arena.design.runs import Run
from arena.design.sides import Role, Side, squeezed
from arena.errors import InputError
from arena.play.records import NO_CAP, Limits
from arena.plugin.registry import Kind
from arena.seeds.ledger import SeedRequest
from arena.seeds.ranges import Seeds
from arena.specs.entries import Entry, Traits
from arena.specs.recipe import Recipe, digest
from arena.store.scores import Scores
from arena.store.store import Store

IMPORT = "import"  # the kind of the run that brings scores in
ANY_GAME = "scores"  # what the game of a file with no such column is called
_PREFIX = "imported:"
_NO_SEED = 2**63 - 2  # A run must have a seed, and no side has this one.
_TRAITS = Traits(
    games=[],
    deterministic=False,
    metered=None,
    reads_hidden=False,
    trained_on=[],
    training_known=True,
    warnings=[],
    needs_budget=False,
)


def unplayable(kind: Kind, **parameters: Any) -> Recipe:
    """It identifies something of which nothing is known here, and so can never be built."""
    return Recipe(
        kind=kind, name="imported", entry="arena", parameters=parameters, code=1, files=[], cwd="/"
    )


def imported_side(name: str, role: Role, /, **content: str) -> Side:
    recipe = unplayable("policy", **content)
    entry = Entry(
        label=name, spec=name, fingerprint=recipe.fingerprint, recipe=recipe, traits=_TRAITS
    )
    return Side.of(entry, role, name)


def hash_of(scores: Scores) -> str:
    return digest([scores.seeds, scores.scores])


def design_of_scores(store: Store, cast: Sequence[Participants]) -> Design:
    """Of imported sides alone. A game's seeds are theirs if they all have the same."""
    parts = []
    for each in cast:
        lists = [store.scores.get(side.fingerprint).seeds for side in each.sides]
        shared = lists[0] if all(it == lists[0] for it in lists) else None
        seeds = Seeds.of((seed, 1) for seed in shared or [_NO_SEED])
        label = f"{len(seeds):,} seeds" if shared else "unpaired"
        request = SeedRequest(label, seeds, len(seeds), open=False)
        parts.append(Part(**asdict(each), seeds=request, limits=Limits(NO_CAP)))
    sources = dict.fromkeys(side.scores_from or "" for side in cast[0].sides)
    content = digest([side.fingerprint for each in cast for side in each.sides])
    return Design(parts=parts, pooled=True, imported=Imported(", ".join(sources), content))


def check_scores(store: Store, game: Participants) -> None:
    """A bound rests on the range, so a score outside it is a mistake in one or the other."""
    low, high = game.known_range or (-math.inf, math.inf)
    for side in (each for each in game.policies if each.scores_from):
        if outside := [
            it for it in store.scores.get(side.fingerprint).scores if not low <= it <= high
        ]:
            raise InputError(
                f"{side.title} has the score {outside[0]:g} in {side.scores_from}, but scores in"
                f" {game.key} run from {low:g} to {high:g}. Correct the file, or the range."
            )


class ImportedSides:
    """A name means its latest import. It yields to a component's, unless it has the prefix."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader

    @cached_property
    def _imports(self) -> dict[str, Design]:
        """By the name of each side or series."""
        store, found = self._loader.store, dict[str, Design]()
        for row in store.runs.finished(IMPORT):
            design = Run.load(store, row).design
            found |= dict.fromkeys(map(_name_of, design.first.sides), design)
        return found

    @property
    def names(self) -> list[str]:
        return list(self._imports)

    def import_of_all(self, texts: Sequence[str]) -> Design | None:
        """That of the first, if every one of these is an imported side."""
        found = list(map(self._find, texts))
        return self._imports[found[0][0]] if found and found[0] and all(found) else None

    def expanded(self, text: str, whole: bool) -> list[str] | None:
        name, version = self._find(text) or ("", None)
        steps = self._steps(name) if name else []
        if not (steps and (series.is_range(version) or (version is None and whole))):
            return None
        prefix = _PREFIX * text.startswith(_PREFIX)
        return [f"{prefix}{name}@{step}" for step in series.steps_in(name, version, steps)]

    def sides(self, text: str, game_names: Callable[[], list[str]]) -> list[Side]:
        """Its members in the game that has those names. None, if the text is no imported side."""
        if (found := self._find(text)) is None:
            return []
        (name, version), step = found, None
        if steps := self._steps(name):
            *others, step = series.steps_in(name, version, steps)
            if others and version:
                raise InputError(f"{text} is not one side. Name a step, as in {name}@{step}.")
        elif version is not None:
            raise InputError(f"The scores of {name} have no steps. Write {name}.")
        part = self._part(name, game_names())
        sides = [it for it in part.sides if _name_of(it) == name and it.step == step]
        return [_marked(each) for each in sides] if text.startswith(_PREFIX) else sides

    def _find(self, text: str) -> tuple[str, str | None] | None:
        is_explicit = text.startswith(_PREFIX)
        found = series.split(text.removeprefix(_PREFIX), self._imports)
        if is_explicit and found is None:
            raise InputError(f"No scores of {text.removeprefix(_PREFIX)!r} have been imported.")
        return (
            found
            if found and (is_explicit or not self._loader.resolver.is_name("policy", text))
            else None
        )

    def _steps(self, name: str) -> list[int]:
        own = (each for each in self._imports[name].first.sides if _name_of(each) == name)
        return sorted({each.step for each in own if each.step is not None})

    def _part(self, name: str, game_names: list[str]) -> Part:
        design = self._imports[name]
        wanted = {it for text in game_names for it in spellings_of(text)}
        for part in design.parts:
            if part.game.label == ANY_GAME or squeezed(part.game.label) in wanted:
                return part
        raise InputError(
            f"The latest import of {name}, {design.score_sources[0]}, has scores in"
            f" {', '.join(it.game.label for it in design.parts)}, and none in"
            f" {game_names[0] if game_names else 'this game'}. Put all its games in one file, and"
            " call each by its key in the suite, or as --game does."
        )


def _name_of(side: Side) -> str:
    return side.series or side.group or side.title


def _marked(side: Side) -> Side:
    """So that it can stand beside a side of the same name."""

    def renamed(text: str | None) -> str | None:
        return text and _PREFIX + text

    return replace(
        side, name=renamed(side.name), group=renamed(side.group), series=renamed(side.series)
    )


def spellings_of(game: str) -> set[str]:
    """`gymnasium:CartPole-v1` is also `CartPole-v1`, as is `gymnasium(id="CartPole-v1")`."""
    inner = re.findall(r"""^\w+:(.+)|^\w+\(\w+ *= *["']([^"']+)""", game)
    return set(map(squeezed, [game, *(it for each in inner for it in each if it)]))
