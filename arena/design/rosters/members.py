"""The members of a group: one for each file that a pattern matches, or for each listed value."""

from __future__ import annotations

import glob
import itertools
import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from arena.design.rosters.file import Roster, SideTable
from arena.errors import InputError
from arena.specs.shorthand import name_and_text
from arena.specs.syntax import one_or_many

HOLE, STEP = "{member}", "{step}"
_WORDS = "(?:(?:time)?steps?|epochs?|iter(?:ation)?s?|ckpt|checkpoint|updates?)"
_STEP_IN_A_NAME = re.compile(
    rf"(?<![a-z]){_WORDS}[-_=.]?\d+|\d+[km]?[-_.]?{_WORDS}(?![a-z]|[-_=]?\d)", re.IGNORECASE
)


def members_of(roster: Roster, table: SideTable) -> dict[str, SideTable]:
    """Each by what tells it from the others, with `{member}` filled in."""
    patterns = one_or_many(table.members)
    values = list(dict.fromkeys(it for each in patterns for it in _matches(roster, each)))
    if len(values) < 2:
        raise InputError(
            f"A group of {len(values)} shows nothing of how training runs vary. Give it two members"
            " or more, or remove `members` to judge one policy."
        )
    return {name: _filled(table, it) for name, it in zip(_names(values), values, strict=True)}


def has_steps(table: SideTable) -> bool:
    return any(STEP in str(each) for each in one_or_many(table.members or []))


class Step(NamedTuple):
    members: dict[str, SideTable]
    refusal: str | None  # why it cannot play, if some run lacks it


def steps_of(roster: Roster, table: SideTable) -> dict[int, Step]:
    """In order, each step's members. The checkpoints of one run have one name at every step."""
    runs: dict[str, dict[int, str]] = defaultdict(dict)  # by their paths, without the step
    for pattern in map(str, one_or_many(table.members)):
        if pattern.count(STEP) < 1:
            raise InputError(f"{pattern!r} has no {STEP}, and another pattern has. Give each one.")
        for path, run, step in _checkpoints(roster, pattern):
            if runs[run].setdefault(step, path) != path:
                raise InputError(f"{runs[run][step]} and {path} are both step {step}. Remove one.")
    steps = sorted({step for own in runs.values() for step in own})
    names = _names(list(runs)) if len(runs) > 1 else [""]
    names = [re.sub(r"[-_./]?\{step\}", "", each).strip("-_./") or each for each in names]
    pairs = list(zip(names if len(set(names)) == len(runs) else runs, runs.values(), strict=True))
    return {
        step: Step(
            {name: _filled(table, own[step]) for name, own in pairs if step in own},
            _shortfall(runs, step),
        )
        for step in steps
    }


def _shortfall(runs: dict[str, dict[int, str]], step: int) -> str | None:
    if not (short := [run for run, own in runs.items() if step not in own]):
        return None
    other = next(own[step] for own in runs.values() if step in own)
    return (
        f"Its members have different steps: there is {other}, and no"
        f" {short[0].replace(STEP, str(step))}. To drop the runs that fell short would flatter it,"
        " so name steps that every run has, as in NAME@..STEP."
    )


def _checkpoints(roster: Roster, pattern: str) -> list[tuple[str, str, int]]:
    """Each match, with the same where `{step}` stands for its step, and that step."""
    text = _expanded(pattern)
    pieces = {
        "**/": "(?:.*/)?",
        "**": ".*",
        "*": "[^/]*?",
        "?": "[^/]",
        STEP: r"(?<!\d)(\d+)(?!\d)",
    }
    words = re.split(r"(\*\*/?|[*?]|\[[^]]+\]|\{step\})", text)
    shape = "".join(pieces.get(it, "[^/]" if it.startswith("[") else re.escape(it)) for it in words)
    found = []
    for path in _glob(roster, text.replace(STEP, "[0-9]*")):
        if (match := re.fullmatch(shape, path)) and len(set(map(int, match.groups()))) == 1:
            run = path
            for group in reversed(range(1, len(match.groups()) + 1)):
                run = run[: match.start(group)] + STEP + run[match.end(group) :]
            found.append((path, run, int(match[1])))
    if not found:
        raise _no_match(roster, pattern)
    return found


def _filled(table: SideTable, value: str) -> SideTable:
    policy = table.policy or HOLE
    if HOLE not in policy:
        raise InputError(f"Its policy never uses its members. Write {HOLE} where each one goes.")
    quoted = policy != HOLE and not name_and_text(policy)
    return replace(table, members=None, policy=policy.replace(HOLE, _escaped(value, quoted)))


def _matches(roster: Roster, pattern: str | int) -> list[str]:
    if isinstance(pattern, int):
        return [str(pattern)]
    if not (found := _glob(roster, _expanded(pattern))):
        raise _no_match(roster, pattern)
    _refuse_checkpoints(pattern, found)
    return found


def _refuse_checkpoints(pattern: str, paths: list[str]) -> None:
    """Checkpoints of one run would pass for independent runs, and narrow every interval."""
    folders = Counter(os.path.dirname(each) for each in paths)  # noqa: PTH120
    if len(folders) > 1 and max(folders.values()) > 1:
        runs = [os.path.dirname(each) for each in paths]  # noqa: PTH120
    else:
        runs = [_STEP_IN_A_NAME.sub("", each) for each in paths]
    firsts: dict[str, str] = {}
    for run, path in zip(runs, paths, strict=True):
        if (first := firsts.setdefault(run, path)) != path:
            raise InputError(
                f"{first} and {path} look like checkpoints of one training run, which are not two"
                f" runs. In {pattern!r}, write {STEP} where the step is. If they are separate runs,"
                " list each in `members`."
            )


def _expanded(pattern: str) -> str:
    return os.path.expanduser(pattern.replace("\\", "/"))  # noqa: PTH111


def _glob(roster: Roster, text: str) -> list[str]:
    found = glob.glob(text, root_dir=roster.base, recursive=True)  # noqa: PTH207 - it may be absolute
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda run: run[0].zfill(20), path))


def _no_match(roster: Roster, pattern: str) -> InputError:
    advice = "Only a suite fills in {game}." if "{game}" in pattern else "Check the pattern."
    return InputError(f"members = {pattern!r} matches no file, from {roster.base}. {advice}")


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
