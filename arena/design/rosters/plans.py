"""What a roster says of each side: where its source is, how it is built, and what then plays."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from arena.design.rosters import folder
from arena.design.rosters.copies import Copy, Source, from_files, from_git
from arena.design.rosters.file import Language, Roster, SideTable
from arena.design.rosters.members import members_of
from arena.errors import InputError
from arena.specs.sources import files_under, is_file, missing
from arena.specs.syntax import Call
from arena.specs.toml_file import at


@dataclass(frozen=True, kw_only=True)
class Listed:
    """A side as the roster lists it."""

    table: SideTable
    path: Path | None = None  # of its source, unless that is in git or it plays in place
    group: str | None = None  # if it is a member


@dataclass(frozen=True, kw_only=True)
class Plan:
    spec: str  # whose paths start from the copy, if there is one
    label: str | None = None
    copy: Copy | None = None
    whole: bool = True  # whether all of the copy is this side's, and so is in its fingerprint


def listed_sides(roster: Roster, on_strays: Callable[[list[str]], None]) -> dict[str, Listed]:
    """The tables first, in their order. One that has an entry's name says how that entry plays."""
    file, entries = roster.file, {}
    languages = folder.LANGUAGES | file.languages

    def is_entry(path: Path) -> bool:
        return bool(path.is_dir() or file.policy or folder.language_of(path, languages))

    if file.folder is not None:
        with at(roster.path, "folder"):
            place = roster.located(file.folder)
            if not place.is_dir():
                raise missing(place)
            entries = folder.entries_in(place, is_entry, on_strays)
    shared = SideTable(build=file.build, policy=file.policy)
    listed = {}
    for name, table in file.sides.items():
        with at(roster.path, f"sides.{name}"):
            if table.members is None:
                listed[name] = _from_table(roster, table, entries.pop(name, None))
            for member, own in members_of(roster, table).items():
                listed[f"{name}/{member}"] = dataclasses.replace(
                    _from_table(roster, own, None), group=name
                )
    return listed | {name: Listed(table=shared, path=path) for name, path in entries.items()}


def versions_outside(roster: Roster, leave_out: tuple[str, ...]) -> list[object]:
    """Changes whenever the source of a side that is not in the folder does."""
    versions: list[object] = []
    for table in roster.file.sides.values():
        with contextlib.suppress(InputError):
            if table.git:
                versions.append(from_git(*_revision(roster, table.git)).version)
            elif table.source:
                versions.append(folder.stamps([roster.located(table.source)], leave_out))
            else:
                words = re.split(r"""[\s"':=,()]""", table.policy or "")
                versions.append(folder.stamps(filter(is_file, map(roster.located, words))))
    return versions


def _revision(roster: Roster, git: str) -> tuple[Path, str]:
    place, at_sign, revision = git.rpartition("@")
    return (roster.located(place), revision) if at_sign else (roster.located(git), "HEAD")


def _from_table(roster: Roster, table: SideTable, entry: Path | None) -> Listed:
    if table.git and table.source:
        raise InputError("Give git or source, not both.")
    path = roster.located(table.source) if table.source else None if table.git else entry
    if path is None and table.policy is None:
        raise InputError('Say what plays, as in policy = "bot.py" or policy = "program:./bot".')
    if path is entry and entry:
        table = replace(table, build=table.build or roster.file.build)
    return Listed(table=table, path=path)


@dataclass(frozen=True, kw_only=True)
class SourcePlanner:
    roster: Roster
    program: str  # the policy that runs an executable in this game
    takes_python: bool  # whether the game can seat a Python policy
    sandbox: list[str] | None
    not_source: tuple[str, ...]  # the starts of Arena's own paths, such as the store's
    entries: tuple[str, ...]  # the folder of entries, if there is one

    def plan(self, listed: Listed) -> Plan:
        table = listed.table
        if listed.path is not None:
            return self._of_entry(listed.path, table)
        assert table.policy
        if table.git:
            repository, revision = _revision(self.roster, table.git)
            source, label = from_git(repository, revision), f"{repository.name}@{revision}"
            return Plan(spec=table.policy, label=label, copy=self._copy(source, table.build))
        if table.build:
            others = (*self.not_source, *self.entries)
            beside = files_under(self.roster.base, hidden=False, leave_out=others)
            copy = self._copy(from_files(beside, exact=False), table.build)
            return Plan(spec=table.policy, copy=copy, whole=False)
        return Plan(spec=table.policy)

    def _of_entry(self, path: Path, table: SideTable) -> Plan:
        """A lone file is renamed, so that two entries with one content have one fingerprint."""
        confined = self.sandbox is not None
        if not path.exists():
            raise missing(path)
        if confined and path.is_symlink() and table.source is None:
            raise InputError("It is a link, which could lead out of its sandbox. Hand in a copy.")
        lone = {f"{folder.MAIN}{path.suffix.lower()}": path}
        files = (
            files_under(path, confined=confined, leave_out=self.not_source)
            if path.is_dir()
            else lone
        )
        spec, build = table.policy, table.build
        if spec is None:
            spec, usual_build = self._detected(files, built=bool(build))
            build = build or usual_build
        label = os.path.relpath(path, self.roster.base)
        return Plan(spec=spec, label=label, copy=self._copy(from_files(files), build))

    def _detected(self, files: dict[str, Path], built: bool) -> tuple[str, str | None]:
        languages = folder.LANGUAGES | self.roster.file.languages
        if built or not files.keys().isdisjoint(("Makefile", "makefile")):
            return self._commands(folder.MADE, "")
        main = folder.main_file(files, languages)
        if self.takes_python and folder.is_python_policy(files[main]):
            return str(Call("python", {"target": f"./{main}"})), None
        language = folder.language_of(files[main], languages)
        assert language
        return self._commands(language, shlex.quote(f"./{main}"))

    def _commands(self, language: Language, file: str) -> tuple[str, str | None]:
        build = language.build and language.build.replace("{file}", file)
        return f"{self.program}:{language.run.replace('{file}', file)}", build

    def _copy(self, source: Source, build: str | None) -> Copy:
        return Copy(source, build, self.sandbox)
