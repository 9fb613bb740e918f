"""Turns a roster's sides into ones that can play. One that cannot is absent, with its error."""

from __future__ import annotations

import contextlib
import dataclasses
import re
import threading
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from arena.design.loader import Loader, Resolved
from arena.design.naming import MAX_POLICIES
from arena.design.rosters.copies import StillArriving
from arena.design.rosters.file import Roster
from arena.design.rosters.folder import MAIN, still_arriving
from arena.design.rosters.plans import Listed, Plan, SourcePlanner, listed_sides
from arena.design.sides import Absent, Side
from arena.errors import InputError
from arena.events import Notice
from arena.hosts.sandbox import require_sandbox
from arena.specs.entries import GameEntry
from arena.specs.labels import label_of
from arena.specs.recipe import Files, Recipe
from arena.specs.resolve import Resolver
from arena.workers.process import usable_cores

_SHOWN_STRAYS = 8
_LONGEST_ERROR = 2_000


@dataclass(frozen=True)
class Loaded:
    sides: dict[str, Side]
    absent: list[Absent]
    arriving: list[str]  # entries that are still being copied in


class RosterLoader:
    """Remembers each copy that it has tried, so that loading again costs only what has changed."""

    def __init__(self, loader: Loader, roster: Roster, game: GameEntry | None) -> None:
        self._loader, self._roster, self._game = loader, roster, game
        self._tried: dict[str, tuple[object, Side | Absent]] = {}  # by name
        self._stop = threading.Event()
        self._strays: set[str] = set()
        store, file = loader.store, roster.file
        self.logs = store.path.with_name(f"{store.path.name}.logs")
        entries = [roster.located(file.folder)] if file.folder else []
        hidden = list(map(str, [roster.base, store.path.parent, *entries]))
        if file.sandbox:
            require_sandbox()
        output = [roster.located(file.output)] if file.output else []
        self._planner = SourcePlanner(
            roster=roster,
            program=game.program if game else "program",
            takes_python=game is None or game.has_moves,
            sandbox=hidden if file.sandbox else None,
            not_source=tuple(map(str, [store.path, roster.path.resolve(), *output])),
            entries=tuple(f"{each}/" for each in entries),
        )

    def listed(self) -> dict[str, Listed]:
        listed = listed_sides(self._roster, self._note_strays)
        if len(listed) > MAX_POLICIES:
            raise InputError(
                f"{self._roster.path} has {len(listed):,} sides. The limit is {MAX_POLICIES:,}."
            )
        return listed

    def load(self, listed: Mapping[str, Listed]) -> Loaded:
        """An entry that is being replaced plays on as it was, if it has been loaded before."""
        handed_in = (it.path for it in listed.values() if it.path and not it.table.source)
        unsettled = still_arriving(list(handed_in))
        arriving = {name for name, each in listed.items() if each.path in unsettled}
        settled = {name: each for name, each in listed.items() if name not in arriving}
        resolver = self._loader.resolver
        plans = dict(self._new_plans(settled))
        with ThreadPoolExecutor(usable_cores()) as pool:
            try:
                prepared = list(pool.map(lambda it: self._prepare(resolver, *it), plans.items()))
            except BaseException:  # such as Ctrl-C, which should not wait for a build
                self._stop.set()
                raise
        resolved = {}
        for name, result in zip(plans, prepared, strict=True):
            if isinstance(result, Resolved):
                resolved[name] = result
            elif isinstance(result, StillArriving):
                arriving.add(name)
            else:
                self._keep(name, plans[name], result)
        entries = self._loader.examine(list(resolved.values()), self._game)
        for name, entry in zip(resolved, entries, strict=True):
            copied = plans[name].copy is not None and plans[name].whole
            if isinstance(entry, InputError):
                self._keep(name, plans[name], entry)
            else:
                side = replace(Side.of(entry, "entrant", name), copied=copied)
                self._keep(name, plans[name], side)
        loaded = self._loaded(listed, arriving)
        sides = {name: replace(it, group=listed[name].group) for name, it in loaded.sides.items()}
        return dataclasses.replace(loaded, sides=sides)

    def _loaded(self, names: Collection[str], arriving: set[str]) -> Loaded:
        for name in sorted(arriving):
            self._loader.emit(Notice(f"{name} is still being copied in, and waits its turn."))
        results = {name: self._tried[name][1] for name in names if name in self._tried}
        return Loaded(
            {name: each for name, each in results.items() if isinstance(each, Side)},
            [each for each in results.values() if isinstance(each, Absent)],
            sorted(arriving),
        )

    def _new_plans(self, listed: Mapping[str, Listed]) -> Iterator[tuple[str, Plan]]:
        for name, each in listed.items():
            try:
                plan = self._planner.plan(each)
            except InputError as error:
                self._start_log(name, None)
                self._keep(name, None, error)
                continue
            version = _version(plan)
            if version is None or version != self._tried.get(name, [None])[0]:
                yield name, plan

    def _prepare(self, resolver: Resolver, name: str, plan: Plan) -> Resolved | Exception:
        """Copies and builds it, and resolves its spec."""
        log, copy = str(self._start_log(name, plan)), None
        try:
            if plan.copy:
                copy = plan.copy.made(
                    self._loader.store.frozen_folder,
                    log,
                    lambda: self._loader.emit(Notice(f"Building {name}")),
                    self._stop,
                )
            base = Path(copy.path) if copy else self._roster.base
            recipe = dataclasses.replace(resolver, base=base).resolve("policy", plan.spec)
            if copy and self._planner.sandbox is not None:
                _refuse_outside_files(recipe, copy)
            files = [*recipe.files, copy] if copy and plan.whole else recipe.files
            label = plan.label or resolver.frozen_name(plan.spec) or label_of(plan.spec)
        except (InputError, StillArriving) as error:
            return error
        sandbox = None if recipe.bundled and not files else self._planner.sandbox
        return Resolved(label, plan.spec, replace(recipe, files=files, sandbox=sandbox, log=log))

    def _keep(self, name: str, plan: Plan | None, result: Side | Exception) -> None:
        if isinstance(result, Side):
            self._tried[name] = plan and _version(plan), result
            return
        with contextlib.suppress(OSError), self._log_of(name).open("a", errors="replace") as log:
            log.write(f"\n{result}\n")
        # The error is published, so it names no folder of this machine.
        frozen, base = self._loader.store.frozen_folder, self._roster.base
        folders = rf"{re.escape(str(frozen))}/\w+/(\./)?|{re.escape(str(base))}/"
        text = re.sub(folders, "", str(result)).encode(errors="backslashreplace").decode().strip()
        if plan and plan.copy and plan.label and (entry := base / plan.label).is_file():
            copy = re.escape(MAIN + entry.suffix.lower())  # the name that a lone file plays under
            text = re.sub(rf"(?<![\w-]){copy}\b", lambda _: entry.name, text)
        self._tried[name] = plan and _version(plan), Absent(name, text[:_LONGEST_ERROR])

    def _log_of(self, name: str) -> Path:
        return self.logs / f"{name.replace('/', '_')}.log"

    def _start_log(self, name: str, plan: Plan | None) -> Path:
        """Each version of an entry begins its log anew."""
        path = self._log_of(name)
        version = f", version {plan.copy.key}" if plan and plan.copy else ""
        heading = f"{name}{version}\n".encode()
        with contextlib.suppress(OSError):  # A log is never worth a run.
            self.logs.mkdir(exist_ok=True)
            with path.open("a+b") as log:
                log.seek(0)
                if log.readline() != heading:
                    log.truncate(0)
                    log.write(heading)
        return path

    def _note_strays(self, names: list[str]) -> None:
        if new := [name for name in names if name not in self._strays]:
            self._strays.update(new)
            shown = ", ".join(map(repr, new[:_SHOWN_STRAYS])) + ", ..." * bool(new[_SHOWN_STRAYS:])
            self._loader.emit(Notice(f"Skipped, as no entry in a known language: {shown}"))


def _version(plan: Plan) -> object:
    """None for a side that plays in place, whose files only resolving it can show."""
    return (plan.copy.key, plan.spec) if plan.copy else None


def _refuse_outside_files(recipe: Recipe, copy: Files) -> None:
    """A sandbox shows a policy the files of its fingerprint, so an import must not add to them."""
    for group in (each for each in recipe.file_groups() if not each.installed):
        for path in (Path(file.path) for file in group.members.values()):
            if not path.resolve().is_relative_to(Path(copy.path).resolve()):
                raise InputError(f"It needs {path.name}, which is not among its own files.")
