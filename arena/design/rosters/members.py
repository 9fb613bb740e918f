"""The members of a group: one for each file that a pattern matches, or for each listed value."""

from __future__ import annotations

import glob
import itertools
import os
import re
from pathlib import Path

from msgspec.structs import replace

from arena.design.rosters.file import Roster, SideTable
from arena.errors import InputError
from arena.specs.shorthand import name_and_text
from arena.specs.syntax import one_or_many

HOLE = "{member}"


def members_of(roster: Roster, table: SideTable) -> dict[str, SideTable]:
    """Each by what tells it from the others, with `{member}` filled in."""
    if table.members is None:
        return {}
    policy = table.policy or HOLE
    if HOLE not in policy:
        raise InputError(f"Its policy never uses its members. Write {HOLE} where each one goes.")
    found = [it for each in one_or_many(table.members) for it in _matches(roster, each)]
    values = list(dict.fromkeys(found))
    if len(values) < 2:
        raise InputError(
            f"A group of {len(values)} shows nothing of how training runs vary. Give it two members"
            " or more, or remove `members` to judge one policy."
        )
    quoted = policy != HOLE and not name_and_text(policy)
    return {
        name: replace(table, members=None, policy=policy.replace(HOLE, _escaped(it, quoted)))
        for name, it in zip(_names(values), values, strict=True)
    }


def _matches(roster: Roster, pattern: str | int) -> list[str]:
    if isinstance(pattern, int):
        return [str(pattern)]
    text = os.path.expanduser(pattern.replace("\\", "/"))  # noqa: PTH111
    found = glob.glob(text, root_dir=roster.base, recursive=True)  # noqa: PTH207 - it may be absolute
    if not found:
        advice = "Only a suite fills in {game}." if "{game}" in text else "Check the pattern."
        raise InputError(f"members = {pattern!r} matches no file, from {roster.base}. {advice}")
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda run: run[0].zfill(20), path))


def _names(values: list[str]) -> list[str]:
    """Without the folders and the ending that all share."""
    parts = [Path(each).parts for each in values]
    start = _shared(parts)
    end = _shared([each[start:][::-1] for each in parts])
    names = ["/".join(each[start : len(each) - end]) for each in parts]
    stems = [each.removesuffix(Path(each).suffix) for each in names]
    return next((it for it in (stems, names) if all(it) and len(set(it)) == len(it)), values)


def _shared(paths: list[tuple[str, ...]]) -> int:
    """How many parts they all begin with."""
    alike = (len(set(each)) == 1 for each in zip(*paths, strict=False))
    return len(list(itertools.takewhile(bool, alike)))


def _escaped(value: str, quoted: bool) -> str:
    return re.sub(r"""[\\"']""", r"\\\g<0>", value) if quoted else value
