"""Reads seeds as people give them: START:COUNT, or a file from an editor or a spreadsheet."""

from __future__ import annotations

import csv
import io
import itertools
import os
import re
import string
from collections.abc import Iterable, Iterator
from numbers import Integral
from pathlib import Path

import numpy as np

from arena.errors import InputError
from arena.seeds.ranges import MAX_SEEDS, Seeds, Span, spell
from arena.specs.sources import absolute, is_file, missing
from arena.textfile import read_text

SeedsLike = str | os.PathLike[str] | Iterable[int]

_SEED = re.compile(r"0[xX][0-9a-fA-F][0-9a-fA-F_]{0,30}|\+?[0-9][0-9_]{0,30}")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,. '\u00a0\u202f])[0-9]{3}(?:\1[0-9]{3})*")
_WHOLE = re.compile(r"([0-9]+)[.,]0{1,2}")
_NUMBER_LIKE = re.compile(r"[-+.(]?\d|(?=[a-fA-F]*\d)[0-9a-fA-F]{4,}$|(?i:nan|inf|n/a|#.*)$")
_SCIENTIFIC = re.compile(r"([1-9])[.,]([0-9]+)[eE]\+?([0-9]{1,2})")
_ONE_NUMBER = re.compile(r"[\d.]+(?:,\d+)+(?:[eE]\+?\d+)?")
_HEADING = re.compile(
    r'(?:^|(?P<before>[\t;,|])) *"? *seeds? *"? *(?:(?P<after>[\t;,|])|$)', re.IGNORECASE
)
# A spreadsheet's error, such as #REF! or #N/A, stands where a seed was, and is no comment.
_COMMENT = re.compile(
    r"(?:^|[^\S\n])(?:#(?![A-Z/]+[0!?]*$|(?:[A-Z/0]+[!?]|N/A)[\t;,|])|//).*", re.MULTILINE
)
# A quoted cell may hold a # or a line break. A quote that never closes would swallow later rows.
_QUOTED_OR_COMMENT = re.compile(
    r'(?P<quoted>"(?:[^"\n]|"")*+"|(?<![^\n\t;,| ])"(?:[^"]|"")*+"(?= *(?:[\t;,|]|$)))|"|'
    + _COMMENT.pattern,
    re.MULTILINE,
)


def parse_seed(text: str) -> int | None:
    if not _SEED.fullmatch(text):
        return None
    digits = text.replace("_", "")
    return int(digits, 16) if "x" in digits.lower() else int(digits)


def parse_seeds(given: SeedsLike, base: Path) -> Seeds:
    if isinstance(given, range) and given.step == 1 and given.start >= 0:
        return _checked([(given.start, len(given))], str(given))
    if not isinstance(given, str | os.PathLike):
        listed = list(given) if isinstance(given, Iterable) else [-1]
        if not all(isinstance(seed, Integral) and int(seed) >= 0 for seed in listed):
            raise InputError("Seeds are a list of whole numbers from 0, such as range(64).")
        return _checked([(int(seed), 1) for seed in listed], "The list")
    text = os.fspath(given)
    path = absolute(text, base)
    if is_file(path):
        return _checked(list(Seeds.of(_SeedFile(path).spans()).spans), str(path))
    if ":" not in text and not _NUMBER_LIKE.match(text):
        raise missing(path)
    span = _span(text)
    if span is None or ":" not in text:
        raise InputError(
            f"Malformed seeds {text!r}. Write START:COUNT, such as 0:64 or 0x3E9C0000:8, with a "
            "count of 1 or more; or name a file of seeds."
        )
    return _checked([span], text)


def _span(text: str) -> Span | None:
    start, colon, length = text.partition(":")
    first, count = parse_seed(start.strip()), parse_seed(length.strip()) if colon else 1
    return (first, count) if first is not None and count else None


def _checked(spans: list[Span], source: str) -> Seeds:
    total = sum(count for _, count in spans)
    if not total:
        raise InputError(f"{source} holds no seeds. Put one on each line.")
    if total > MAX_SEEDS:
        raise _too_many(source, total)
    if max(map(sum, spans)) >= 2**63:
        raise InputError(f"{source} reaches past 2^63 - 2, the largest seed. Use smaller ones.")
    seeds = Seeds.of(spans)
    if len(seeds.sorted()) < total:
        values, counts = np.unique(seeds.array(), return_counts=True)
        repeated = [int(seed) for seed in values[counts > 1][:5]]
        names = ", ".join(
            f"{seed} ({spell(seed)})" if seed >= 2**24 else str(seed) for seed in repeated
        )
        raise InputError(f"{source} has duplicate seeds: {names}. List each seed once.")
    return seeds


def _rough_count(text: str) -> int:
    """The lines that start with a digit; or the values on the only line, if it is a list."""
    if text.count("\n") < 2:
        return 1 + max(map(text.strip().count, ",;\t "))
    return text[:1].isdecimal() + sum(text.count(f"\n{digit}") for digit in string.digits)


def _too_many(source: str, count: int) -> InputError:
    return InputError(f"{source} is {count:,} seeds, over the limit of {MAX_SEEDS:,}. Use fewer.")


def _is_data(line: str) -> bool:
    """A mistyped first seed must not pass for a title."""
    return any(_NUMBER_LIKE.match(cell.strip(" \"'[=")) for cell in re.split("[\t;,|]", line))


def _cells_of_list(line: str, separators: str) -> list[str]:
    cells = re.findall(rf'(?:"[^"]*"|[^{separators}])+', line)
    return [cell.strip() for cell in cells if cell.strip(' "')]


def _listed(line: str) -> Iterator[str]:
    """The seeds on a line. Between semicolons or tabs, a comma may be part of a number."""
    if line.isdecimal():
        yield line
        return
    for part in _cells_of_list(line, "\t;|"):
        for cell in (
            [part] if part != line and _ONE_NUMBER.fullmatch(part) else _cells_of_list(part, ",")
        ):
            whole = cell != line and _GROUPED.fullmatch(cell)
            yield from [cell] if whole else _cells_of_list(cell, " ")


def _kept_quote(found: re.Match[str]) -> str:
    return found["quoted"] or ""


class _SeedFile:
    """Either nothing but seeds, or a table whose header names the column that holds them."""

    def __init__(self, path: Path) -> None:
        self._path, text = path, read_text(path)
        # Counted roughly first: reading so many one by one would take minutes and gigabytes.
        if len(text) > 2 * MAX_SEEDS and (count := _rough_count(text)) > MAX_SEEDS:
            raise _too_many(str(path), count)
        self._lines = text.split("\n")

    def spans(self) -> Iterator[Span]:
        titles: list[tuple[int, str]] = []
        for number, line in self._filled_lines(0):
            if _is_data(line):
                if titles and len(_cells_of_list(titles[-1][1], "\t;,|")) > 1:
                    problem = "the header has several columns. Name one of them `seed`"
                    raise self._error(titles[-1][0], problem)
                return self._list(number - 1, headed=False)
            if heading := _HEADING.search(line):
                delimiter = heading["before"] or heading["after"]
                return self._table(number, delimiter) if delimiter else self._list(number, True)
            titles.append((number, line))
        return iter(())

    def _filled_lines(self, skipped: int) -> Iterator[tuple[int, str]]:
        for number, whole in enumerate(itertools.islice(self._lines, skipped, None), skipped + 1):
            line = whole if whole.isdecimal() else _COMMENT.sub("", whole).strip(" ")
            if line.strip(',; \t"') and not line.lower().strip('"').startswith(("sep=", "```")):
                yield number, line

    def _list(self, skipped: int, headed: bool) -> Iterator[Span]:
        # Is 1,050 one seed or two? A lone line such as 100,200,300 is surely a list.
        lone = not headed and len(list(itertools.islice(self._filled_lines(skipped), 2))) == 1
        for number, line in self._filled_lines(skipped):
            grouped = _GROUPED.fullmatch(line := line.strip())
            if grouped and headed and grouped[1] != ",":
                yield self._seed(number, line)
            elif grouped and grouped[1] in ", " and (not lone or re.search("[, ]0", line)):
                raise self._error(
                    number,
                    f"{line!r} could be one seed or several. Remove the thousands separators, or"
                    " put one seed on each line",
                )
            else:
                yield from (self._seed(number, cell) for cell in _listed(line.strip("[]")))

    def _table(self, header: int, delimiter: str) -> Iterator[Span]:
        text = _QUOTED_OR_COMMENT.sub(_kept_quote, "\n".join(self._lines[header - 1 :]))
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            names = [name.strip().lower() for name in next(rows)]
            column = next((i for i, name in enumerate(names) if name in ("seed", "seeds")), None)
            if column is None:
                raise self._error(header, "name a column `seed`, and nothing more")
            for row in rows:
                cells, number = [cell.strip() for cell in row], header - 1 + rows.line_num
                if "".join(cells).strip(",;") and not cells[0].startswith("```"):
                    yield self._cell(number, cells, column, len(names))
        except csv.Error as error:
            number = header - 1 + rows.line_num
            raise self._error(number, f"{error}. Put one seed on each line") from None

    def _cell(self, number: int, cells: list[str], column: int, width: int) -> Span:
        if any(cell.lower() in ("total", "sum", "mean", "average") for cell in cells[:column]):
            raise self._error(number, "this row sums up the others. Remove it")
        if any(cells[width:]):
            raise self._error(number, f"there are more cells than the header's {width}")
        return self._seed(number, cells[column] if column < len(cells) else "")

    def _seed(self, number: int, cell: str) -> Span:
        text = cell.strip("'\"=\u200b")
        if grouped := _GROUPED.fullmatch(text):
            if grouped[1] == "." and text.count(".") == 1:
                raise self._error(number, f"{cell!r} is ambiguous. Write plain digits")
            text = text.replace(grouped[1], "")
        elif whole := _WHOLE.fullmatch(text):
            text = whole[1]
        elif (power := _SCIENTIFIC.fullmatch(text)) and len(power[2]) == int(power[3]):
            text = power[1] + power[2]  # every digit is there
        if span := _span(text):
            return span
        rounded = (
            " A spreadsheet has rounded it: format the column as text."
            if "E+" in cell.upper()
            else ""
        )
        raise self._error(
            number,
            f"{cell[:40]!r} is not a seed.{rounded} Write a whole number from 0, in decimal or as"
            " 0x...",
        )

    def _error(self, number: int, problem: str) -> InputError:
        return InputError(f"{self._path}, line {number}: {problem.rstrip('.')}.")
