"""Turns a roster's sides into ones that can play. One that cannot is absent, with its error."""

from __future__ import annotations

import contextlib
import dataclasses
import re
import tempfile
import threading
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from arena.design.loader import Loader, Resolved
from arena.design.naming import MAX_POLICIES
from arena.design.rosters.arrivals import still_arriving
from arena.design.rosters.copies import StillArriving
from arena.design.rosters.file import Roster
from arena.design.rosters.own_files import OwnFiles
from arena.design.rosters.plans import Listed, Plan, SourcePlanner, listed_sides
from arena.design.rosters.uploads import MAIN
from arena.design.rosters.versions import Versions
from arena.design.sides import Absent, Side
from arena.errors import InputError
from arena.events import Notice
from arena.hosts.faults import Fault
from arena.hosts.sandbox import require_sandbox
from arena.play.tasks import Resolve
from arena.plugin.credentials import scrubbed
from arena.specs.entries import GameEntry
from arena.specs.labels import label_of
from arena.specs.recipe import Files, Recipe, digest
from arena.workers.process import usable_cores

_LARGE_SOURCE_BYTES = 100_000
_SHOWN_STRAYS = 8
_TURN_SECONDS = 0.01
_LONGEST_ERROR = 2_000


@dataclass(frozen=True)
class Loaded:
    sides: dict[str, Side]
    absent: list[Absent]
    arriving: list[str]  # entries that are still being copied in


@dataclass(frozen=True)
class _Prepared:
    """A side whose copy, if it has one, is made."""

    plan: Plan
    copy: Files | None
    log: str


class RosterLoader:
    """Remembers each copy that it has tried, so that loading again costs only what has changed.

    `outputs` are the files that the command will write.
    """

    def __init__(
        self, loader: Loader, roster: Roster, game: GameEntry | None, outputs: Iterable[Path]
    ) -> None:
        self._loader, self._roster, self._game = loader, roster, game
        self._tried: dict[str, tuple[object, Side | Absent]] = {}  # by name
        self._stop = threading.Event()
        self._strays: set[str] = set()
        self._has_sandbox = False
        store, file = loader.store, roster.file
        self.logs = store.path.with_name(f"{store.path.name}.logs")
        self.is_own = OwnFiles(store.path, [roster.path, *outputs])
        entries = [roster.located(file.folder)] if file.folder else []
        self.planner = SourcePlanner(
            roster=roster,
            program=game.program if game else "program",
            takes_python=game is None or game.has_moves,
            hidden=list(map(str, [roster.base, store.path.parent, *entries])),
            quota=roster.quota(loader.workers.memory),
            is_own=self.is_own,
            revisions=loader.revisions,
        )
        self.versions = Versions(roster, loader.revisions)

    def listed(self) -> dict[str, Listed]:
        listed = listed_sides(self._roster, self.is_own, self._note_strays)
        if len(listed) > MAX_POLICIES:
            raise InputError(
                f"{self._roster.path} has {len(listed):,} sides. The limit is {MAX_POLICIES:,}."
            )
        return listed

    def load(self, listed: Mapping[str, Listed]) -> Loaded:
        """An entry that is being replaced plays on as it was, if it has been loaded before."""
        if not self._has_sandbox and any(map(self.planner.sandbox_of, listed.values())):
            require_sandbox()
            self._has_sandbox = True
        unsettled = still_arriving([p for it in listed.values() if it.is_entry for p in it.paths])
        arriving = {name for name, each in listed.items() if unsettled.intersection(each.paths)}
        settled = {name: each for name, each in listed.items() if name not in arriving}
        with ThreadPoolExecutor(usable_cores()) as pool:
            try:
                futures = [pool.submit(self._prepare, *each) for each in settled.items()]
                while wait(futures, _TURN_SECONDS).not_done:  # Other runs play on during a build.
                    self._loader.workers.dispatcher.let_others_on()
                results = [each.result() for each in futures]
            except BaseException:  # such as Ctrl-C, which should not wait for a build
                self._stop.set()
                raise
        pairs = list(zip(settled, results, strict=True))
        arriving |= {name for name, it in pairs if isinstance(it, StillArriving)}
        self._start({name: it for name, it in pairs if isinstance(it, _Prepared)}, listed)
        loaded = self._loaded(listed, arriving)
        sides = {name: _as_listed(side, listed[name]) for name, side in loaded.sides.items()}
        absent = [_as_published(each, listed[each.name]) for each in loaded.absent]
        return dataclasses.replace(loaded, sides=sides, absent=absent)

    def _loaded(self, names: Collection[str], arriving: set[str]) -> Loaded:
        for name in sorted(arriving):
            self._loader.emit(Notice(f"{name} is still being copied in, and waits its turn."))
        results = {name: self._tried[name][1] for name in names if name in self._tried}
        return Loaded(
            {name: each for name, each in results.items() if isinstance(each, Side)},
            [each for each in results.values() if isinstance(each, Absent)],
            sorted(arriving),
        )

    def _prepare(self, name: str, listed: Listed) -> _Prepared | StillArriving | None:
        """Copies and builds it. None if it is as it was when it was last tried, or is absent."""
        plan = None
        try:
            with tempfile.TemporaryDirectory(prefix="arena-") as workspace:
                plan = self.planner.plan(name, listed, Path(workspace))
                if (version := _version(plan)) and version == self._tried.get(name, [None])[0]:
                    return None
                log, frozen = str(self._start_log(name, plan)), self._loader.store.frozen_folder
                if plan.copy is None:
                    return _Prepared(plan, None, log)
                copy = plan.copy.made(
                    frozen, log, lambda: self._loader.emit(Notice(f"Building {name}")), self._stop
                )
                return _Prepared(plan, copy, log)
        except StillArriving as arriving:
            return arriving
        except (InputError, OSError, RecursionError) as error:
            self._start_log(name, plan)
            self._keep(name, plan, _explained(error))
            return None

    def _start(self, prepared: Mapping[str, _Prepared], listed: Mapping[str, Listed]) -> None:
        """Resolves the spec of each, and has a worker load it."""
        resolver, resolved = self._loader.resolver, {}
        for name, recipe in self._recipes(prepared, listed).items():
            plan, copy, log = prepared[name].plan, prepared[name].copy, prepared[name].log
            sandbox, quota = (
                self.planner.sandbox_of(listed[name]),
                self.planner.quota_of(listed[name]),
            )
            if isinstance(recipe, Recipe) and copy and sandbox is not None:
                recipe = _outside_file(recipe, copy) or recipe
            if isinstance(recipe, InputError):
                self._keep(name, plan, recipe)
                continue
            files = [*recipe.files, *([replace(copy, scratch=True)] if copy and plan.whole else [])]
            sandbox = None if recipe.bundled and not files else sandbox
            label = name if listed[name].is_private else plan.label
            label = label or resolver.frozen_name(plan.spec) or label_of(plan.spec)
            recipe = replace(recipe, files=files, sandbox=sandbox, log=log, quota=quota)
            resolved[name] = Resolved(label, plan.spec, recipe)
        entries = self._loader.examine(list(resolved.values()), self._game)
        for name, entry in zip(resolved, entries, strict=True):
            plan = prepared[name].plan
            if isinstance(entry, InputError):
                self._keep(name, plan, entry)
            else:
                copied = plan.copy is not None and plan.whole
                commit, depth = plan.located or (None, None)
                side = Side.of(entry, "entrant", name)
                self._keep(name, plan, replace(side, copied=copied, commit=commit, step=depth))

    def _recipes(
        self, prepared: Mapping[str, _Prepared], listed: Mapping[str, Listed]
    ) -> dict[str, Recipe | InputError]:
        """An entry's Python is parsed in a worker, within the entry's limit on memory."""
        resolver, tasks, recipes = self._loader.resolver, {}, dict[str, Recipe | InputError]()
        for name, each in prepared.items():
            base, spec = Path(each.copy.path) if each.copy else self._roster.base, each.plan.spec
            if each.copy and listed[name].is_entry:
                frozen = {key: thaw() for key, thaw in resolver.frozen.items() if key in spec}
                is_large = _python_bytes(each.copy) > _LARGE_SOURCE_BYTES
                tasks[name] = Resolve(
                    spec=spec, base=str(base), frozen=frozen, needs_new_process=is_large
                )
                continue
            try:
                recipes[name] = dataclasses.replace(resolver, base=base).resolve("policy", spec)
            except InputError as error:
                recipes[name] = error
        workers = dataclasses.replace(self._loader.workers, memory=self.planner.quota.memory_mb)
        for name, result in zip(tasks, workers.run(list(tasks.values())), strict=True):
            is_fault = isinstance(result, Fault)
            recipes[name] = (
                InputError(f"Reading its source {result.message}.") if is_fault else result
            )
        return recipes

    def _keep(self, name: str, plan: Plan | None, result: Side | Exception) -> None:
        if isinstance(result, Side):
            self._tried[name] = plan and _version(plan), result
            return
        with contextlib.suppress(OSError), self._log_of(name).open("a", errors="replace") as log:
            log.write(scrubbed(f"\n{result}\n"))
        # The error is published, so it names no folder of this machine.
        frozen, base = self._loader.store.frozen_folder, self._roster.base
        folders = rf"{re.escape(str(frozen))}/\w+/(\./)?|{re.escape(str(base))}/"
        text = re.sub(folders, "", str(result)).encode(errors="backslashreplace").decode().strip()
        entry = base / ((plan and plan.copy and plan.label) or "")
        if entry.is_file():
            copy = re.escape(MAIN + entry.suffix.lower())  # the name that a lone file plays under
            text = re.sub(rf"(?<![\w-]){copy}\b", lambda _: entry.name, text)
        version = plan.copy.key if plan and plan.copy else digest(text)[:16]
        commit = plan.located.commit if plan and plan.located else None
        absent = Absent(name, scrubbed(text)[:_LONGEST_ERROR], version=version, commit=commit)
        self._tried[name] = plan and _version(plan), absent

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
    return (plan.copy.key, plan.spec, plan.located) if plan.copy else None


def _as_listed(side: Side, listed: Listed) -> Side:
    series = listed.series or ((listed.group or side.name) if side.commit else None)
    step = side.step if listed.step is None else listed.step
    return replace(side, group=listed.group, entry=listed.entry, series=series, step=step)


def _as_published(absent: Absent, listed: Listed) -> Absent:
    error = absent.error
    for name, path in listed.upload.items.items() if listed.upload and listed.is_private else ():
        error = error.replace(path.name, absent.name if name == path.name else name)
    return replace(absent, error=error, entry=listed.entry)


def _python_bytes(copy: Files) -> int:
    sources = (it.path for name, it in copy.members.items() if name.endswith(".py"))
    return sum(Path(each).stat().st_size for each in sources)


def _explained(error: Exception) -> InputError:
    if isinstance(error, OSError):
        return InputError(f"Cannot read {Path(error.filename or 'it').name}: {error.strerror}.")
    return (
        error if isinstance(error, InputError) else InputError("Its folders are nested too deeply.")
    )


def _outside_file(recipe: Recipe, copy: Files) -> InputError | None:
    """A sandbox shows a policy the files of its fingerprint, so an import must not add to them."""
    for group in (each for each in recipe.file_groups() if not each.installed):
        for path in (Path(file.path) for file in group.members.values()):
            if not path.resolve().is_relative_to(Path(copy.path).resolve()):
                return InputError(f"It needs {path.name}, which is not among its own files.")
    return None
