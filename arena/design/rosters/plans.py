"""What a roster says of each side: where its source is, how it is built, and what then plays."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from arena.design.rosters import languages
from arena.design.rosters.archives import OTHER_ARCHIVES
from arena.design.rosters.arrivals import stamps
from arena.design.rosters.copies import Copy, from_files
from arena.design.rosters.file import Roster, SideTable
from arena.design.rosters.folder import Upload, entries_in
from arena.design.rosters.git import from_git
from arena.design.rosters.members import has_steps, members_of, steps_of
from arena.design.rosters.repository import repository_at
from arena.design.rosters.revisions import Located, Revisions
from arena.design.rosters.uploads import Tree, Unwrapper
from arena.design.sides import squeezed
from arena.errors import InputError
from arena.specs.recipe import Quota
from arena.specs.sources import files_under, is_file, missing
from arena.specs.syntax import Call
from arena.specs.toml_file import at

IsOwn = Callable[[Path], bool]


@dataclass(frozen=True, kw_only=True)
class Listed:
    """A side as the roster lists it."""

    table: SideTable
    upload: Upload | None = None  # its source, unless that is in git or it plays in place
    is_entry: bool = False  # of the folder
    group: str | None = None  # if it is a member
    refusal: str | None = None  # why it may not play, although other sides may
    series: str | None = None  # the side of which it is a version
    step: int | None = None
    revision: str | None = None  # if it was named with one, in place of its table's

    @property
    def entry(self) -> str | None:
        return self.upload.id if self.upload else None

    @property
    def is_private(self) -> bool:
        """Whether the names of its files would publish its author's number."""
        return bool(self.upload and self.upload.is_exported)

    @property
    def paths(self) -> list[Path]:
        return list(self.upload.items.values()) if self.upload else []


@dataclass(frozen=True, kw_only=True)
class Plan:
    spec: str  # whose paths start from the copy, if there is one
    label: str | None = None
    copy: Copy | None = None
    whole: bool = True  # whether all of the copy is this side's, and so is in its fingerprint
    located: Located | None = None  # in git


def listed_sides(
    roster: Roster, is_own: IsOwn, on_strays: Callable[[list[str]], None] = lambda names: None
) -> dict[str, Listed]:
    """The tables first, in their order. One that has an entry's name says how that entry plays."""
    file, entries = roster.file, {}
    known = languages.LANGUAGES | file.languages

    def is_entry(path: Path) -> bool:
        is_archive = path.name.lower().endswith((".zip", *OTHER_ARCHIVES))
        named = path.is_dir() or file.policy or is_archive
        return bool(named or languages.language_of(path.name, path, known))

    if file.folder is not None:
        with at(roster.path, "folder"):
            place = roster.located(file.folder)
            if not place.is_dir():
                raise missing(place)
            entries = entries_in(place, is_entry, is_own, on_strays)
    shown = _display_names(roster, entries)
    shared = SideTable(build=file.build, policy=file.policy)
    listed = {}
    for name, table in file.sides.items():
        with at(roster.path, f"sides.{name}"):
            if table.members is None:
                entry = next((it for it in shown if name in (it, shown[it])), name)
                listed[shown.get(entry, name)] = _from_table(
                    roster, table, entries.pop(entry, None)
                )
            elif has_steps(table):
                step, last = steps_of(roster, table).popitem()
                own = as_members(roster, name, last.members, series=name, step=step)
                listed |= {
                    key: dataclasses.replace(it, refusal=last.refusal) for key, it in own.items()
                }
            else:
                listed |= as_members(roster, name, members_of(roster, table))
    rest = entries.items()
    return listed | {
        shown[name]: Listed(table=shared, upload=it, is_entry=True) for name, it in rest
    }


def as_members(
    roster: Roster,
    name: str,
    members: Mapping[str, SideTable],
    series: str | None = None,
    step: int | None = None,
) -> dict[str, Listed]:
    """The checkpoints of a single run are no group."""
    group = name if len(members) > 1 else None
    return {
        f"{name}/{member}" if group else name: dataclasses.replace(
            _from_table(roster, table, None), group=group, series=series, step=step
        )
        for member, table in members.items()
    }


def _display_names(roster: Roster, entries: Mapping[str, Upload]) -> dict[str, str]:
    given = {squeezed(key): name for key, name in roster.file.names.items()}
    shown: dict[str, str] = {}
    owners: dict[str, str] = {}
    for name, upload in entries.items():
        keys = map(squeezed, (upload.id or name, *(it.name for it in upload.items.values()), name))
        shown[name] = next((given[key] for key in keys if key in given), name)
        if (other := owners.setdefault(squeezed(shown[name]), name)) != name:
            raise InputError(
                f"{roster.path}: names: {other} and {name} would both be called {shown[name]!r}."
                " Give each a name of its own."
            )
    return shown


def state_of(roster: Roster, leave_out: IsOwn) -> object:
    """Changes whenever the roster or any of its sides does."""
    state = []
    for each in list(map(roster.in_game, roster.file.games)) or [roster]:
        folder = [each.located(each.file.folder)] if each.file.folder else []
        state.append((stamps([each.path, *folder], leave_out), _versions_outside(each, leave_out)))
    return state


def _versions_outside(roster: Roster, leave_out: IsOwn) -> list[object]:
    """Changes whenever the source of a side that is not in the folder does."""
    versions: list[object] = []
    for table in roster.file.sides.values():
        with contextlib.suppress(InputError):
            if table.git:
                clone = clone_and_revision(roster, table.git)[0]  # Any branch may be followed.
                versions.append([from_git(clone, "HEAD").version, repository_at(clone).refs()])
            elif has_steps(table):
                versions.append(steps_of(roster, table))
            elif table.source:
                versions.append(stamps([roster.located(table.source)], leave_out))
            else:
                words = re.split(r"""[\s"':=,()]""", table.policy or "")
                versions.append(stamps(filter(is_file, map(roster.located, words))))
    return versions


def clone_and_revision(roster: Roster, git: str) -> tuple[Path, str]:
    """A folder's name and a revision may each have an @ of their own."""
    cuts = [at for at, character in enumerate(git) if character == "@"]
    options = [(roster.located(git[:at]), git[at + 1 :]) for at in reversed(cuts)]
    options.insert(0, (roster.located(git), "HEAD"))
    return next((each for each in options if each[0].is_dir()), options[bool(cuts)])


def _from_table(roster: Roster, table: SideTable, entry: Upload | None) -> Listed:
    if table.git and table.source:
        raise InputError("Give git or source, not both.")
    if table.source:
        path = roster.located(table.source)
        return Listed(table=table, upload=Upload({path.name or "source": path}))
    if entry and not table.git:
        table = replace(table, build=table.build or roster.file.build)
        return Listed(table=table, upload=entry, is_entry=True)
    if table.policy is None:
        raise InputError('Say what plays, as in policy = "bot.py" or policy = "program:./bot".')
    return Listed(table=table)


@dataclass(frozen=True, kw_only=True)
class SourcePlanner:
    roster: Roster
    program: str  # the policy that runs an executable in this game
    takes_python: bool  # whether the game can seat a Python policy
    hidden: list[str]  # from a sandbox
    quota: Quota
    is_own: IsOwn
    revisions: Revisions

    def sandbox_of(self, listed: Listed) -> list[str] | None:
        asked = self.roster.file.sandbox
        return self.hidden if asked or (asked is None and listed.is_entry) else None

    def quota_of(self, listed: Listed) -> Quota | None:
        return self.quota if listed.is_entry else None

    def plan(self, name: str, listed: Listed, workspace: Path) -> Plan:
        """Its copy must be made before `workspace` is removed."""
        table, sandbox = listed.table, self.sandbox_of(listed)
        if listed.upload is not None:
            return self._of_upload(listed, listed.upload, workspace)
        assert table.policy
        if table.git:
            clone, revision = clone_and_revision(self.roster, table.git)
            found = self.revisions.find(listed.group or name, clone, listed.revision or revision)
            copy = Copy(from_git(clone, found.commit.id), table.build, sandbox)
            label = f"{clone.name}@{listed.revision or revision}"
            return Plan(spec=table.policy, label=label, copy=copy, located=found)
        if table.build:
            entries = self.roster.file.folder and self.roster.located(self.roster.file.folder)
            beside = files_under(
                self.roster.base,
                hidden=False,
                leave_out=lambda it: it == entries or self.is_own(it),
            )
            copy = Copy(from_files(beside, exact=False), table.build, sandbox)
            return Plan(spec=table.policy, copy=copy, whole=False)
        return Plan(spec=table.policy)

    def _of_upload(self, listed: Listed, upload: Upload, workspace: Path) -> Plan:
        table, sandbox, quota = listed.table, self.sandbox_of(listed), self.quota_of(listed)
        if sandbox is not None and listed.is_entry and any(map(Path.is_symlink, listed.paths)):
            raise InputError("It is a link, which could lead out of its sandbox. Hand in a copy.")
        tree = Unwrapper(
            workspace=workspace,
            suffixes=languages.LANGUAGES | self.roster.file.languages,
            commands=f"{table.policy or ''} {table.build or ''}",
            confined=sandbox is not None,
            most_mb=quota.disk_mb if quota else None,
            is_own=(lambda path: False) if listed.is_entry else self.is_own,
        ).files_of(upload.items)
        spec, build = table.policy, table.build
        if spec is None:
            spec, usual_build = self._detected(tree, built=bool(build))
            build = build or usual_build
        label = os.path.relpath(listed.paths[0], self.roster.base)
        return Plan(spec=spec, label=label, copy=Copy(from_files(tree), build, sandbox, quota))

    def _detected(self, tree: Tree, built: bool) -> tuple[str, str | None]:
        known = languages.LANGUAGES | self.roster.file.languages
        if self.takes_python and not built and (main := languages.policy_file(tree, known)):
            return str(Call("python", {"target": f"./{main}"})), None
        commands = languages.MADE if built else languages.commands_for(tree, known)
        return f"{self.program}:{commands.run}", commands.build
