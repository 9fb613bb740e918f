"""The versions of a roster's sides: the commits of one in git, and the steps of a pattern."""

from __future__ import annotations

import dataclasses

from arena.design import series
from arena.design.rosters.file import Roster
from arena.design.rosters.members import Step, has_steps, members_of, steps_of
from arena.design.rosters.plans import Listed, as_members, clone_and_revision
from arena.design.rosters.revisions import Revisions
from arena.errors import InputError
from arena.specs.toml_file import at


class Versions:
    def __init__(self, roster: Roster, revisions: Revisions) -> None:
        self._roster, self._revisions, self._tables = roster, revisions, roster.file.sides

    def expanded(self, text: str, whole: bool) -> list[str] | None:
        """The name of each version of a range; and if `whole`, of a series that is named alone."""
        if (found := series.split(text, self._tables)) is None:
            return None
        name, version = found
        table = self._tables[name]
        is_series = bool(table.git or has_steps(table))
        if not (series.is_range(version) or (version is None and whole and is_series)):
            return None
        if has_steps(table):
            return [f"{name}@{it}" for it in series.steps_in(name, version, self._steps(name))]
        clone, own = clone_and_revision(self._roster, self._git_of(name))
        first, _, last = (version or "").partition("..")
        ends = self._revisions
        start = ends.find(f"{name}@{first}", clone, first) if first else None
        end = ends.find(f"{name}@{last}", clone, last) if last else ends.find(name, clone, own)
        return [f"{name}@{each.commit.short}" for each in ends.between(clone, start, end)]

    def listed(self, text: str) -> dict[str, Listed]:
        """One version, by each of its members. Empty if the text names none."""
        name, version = series.split(text, self._tables) or ("", None)
        if version is None:
            return {}
        if series.is_range(version) or not version:
            raise InputError(f"{text} is not one side. Name a version, as in {name}@VERSION.")
        table, title = self._tables[name], f"{name}@{version}"
        if has_steps(table):
            [step] = series.steps_in(name, version, steps := self._steps(name))
            if refusal := steps[step].refusal:
                raise InputError(f"{name}: {refusal}")
            return as_members(self._roster, f"{name}@{step}", steps[step].members, name, step)
        self._git_of(name)
        members = {"": table} if table.members is None else members_of(self._roster, table)
        listed = as_members(self._roster, title, members, series=name)
        return {key: dataclasses.replace(it, revision=version) for key, it in listed.items()}

    def _steps(self, name: str) -> dict[int, Step]:
        with at(self._roster.path, f"sides.{name}"):
            return steps_of(self._roster, self._tables[name])

    def _git_of(self, name: str) -> str:
        if not (git := self._tables[name].git):
            raise InputError(
                f'{name} has no versions. In {self._roster.path}, give it git = "CLONE", or a'
                " pattern of members with {step} in it."
            )
        return git
