"""Reads seeds as people give them: START:COUNT, or a file from an editor or a spreadsheet."""

from __future__ import annotations

import csv
import os
import re
from collections.abc import Iterable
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
_HEADINGS = ("seed", "seeds")
_COMMENT = re.compile(r"(?:^|\s)(?:#(?![A-Z/]+[0!?]*$)|//).*")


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
        return _checked(_SeedFile(path).spans(), str(path))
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
        raise InputError(
            f"{source} is {total:,} seeds, over the limit of {MAX_SEEDS:,}. Use fewer."
        )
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


def _delimiter(line: str, default: str) -> str:
    return next((each for each in "\t;,|" if each in line), default)


class _SeedFile:
    """Either nothing but seeds, or a table whose header names the column that holds them."""

    def __init__(self, path: Path) -> None:
        self._path = path
        lines = (_COMMENT.sub("", line).rstrip() for line in read_text(path).split("\n"))
        self._lines = [
            (number, line)
            for number, line in enumerate(lines, 1)
            if line.strip(',; \t"') and not line.lower().strip('"').startswith(("sep=", "```"))
        ]

    def spans(self) -> list[Span]:
        lines = self._lines
        for index, (number, line) in enumerate(lines):
            if self._is_data(line):
                lines = lines[index:]
                break
            delimiter = _delimiter(line, ",")
            names = [cell.lower() for cell in self._cells(number, line, delimiter)]
            if column := next((i + 1 for i, name in enumerate(names) if name in _HEADINGS), 0):
                return self._column(lines[index + 1 :], delimiter, column - 1, len(names))
            if sum(map(bool, names)) > 1 and any(
                self._is_data(row) for _, row in lines[index + 1 : index + 2]
            ):
                raise self._error(number, "the header has several columns. Name one of them `seed`")
        else:
            return []
        self._refuse_ambiguous_thousands(lines)
        return [span for number, line in lines for span in self._row(number, line)]

    def _column(
        self, lines: list[tuple[int, str]], delimiter: str, column: int, width: int
    ) -> list[Span]:
        if width > 1:
            return [self._cell_of(number, line, delimiter, column, width) for number, line in lines]
        spans = []
        for number, line in lines:
            if _GROUPED.fullmatch(line.strip()) and "," not in line:
                spans.append(self._seed(number, line.strip()))
            else:
                self._refuse_ambiguous_thousands([(number, line)], alone=False)
                spans += self._row(number, line)
        return spans

    def _is_data(self, line: str) -> bool:
        """A mistyped first seed must not pass for a title."""
        return any(_NUMBER_LIKE.match(cell.strip(" \"'[=")) for cell in re.split("[\t;,|]", line))

    def _row(self, number: int, line: str) -> list[Span]:
        line = line.strip().strip("[]").strip()
        cells = self._cells(number, line, _delimiter(line, " "))
        return [self._seed(number, cell) for cell in cells if cell]

    def _cell_of(self, number: int, line: str, delimiter: str, column: int, width: int) -> Span:
        cells = self._cells(number, line, delimiter)
        if {"total", "sum", "mean", "average"}.intersection(
            cell.lower() for cell in cells[:column]
        ):
            raise self._error(number, "this row sums up the others. Remove it")
        if any(cells[width:]):
            raise self._error(number, f"there are more cells than the header's {width}")
        return self._seed(number, cells[column] if column < len(cells) else "")

    def _cells(self, number: int, line: str, delimiter: str) -> list[str]:
        try:
            return [
                cell.strip()
                for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            ]
        except csv.Error as error:
            raise self._error(number, f"{error}. Put one seed on each line") from None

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

    def _refuse_ambiguous_thousands(self, lines: list[tuple[int, str]], alone: bool = True) -> None:
        """Is 1,050 one seed or two? A lone line such as 100,200,300 is surely a list."""
        grouped = [
            (n, line)
            for n, line in lines
            if _GROUPED.fullmatch(line.strip()) and re.search("[, ]", line.strip())
        ]
        for number, line in grouped:
            if len(lines) > 1 or not alone or re.search(r"[, ]0", line):
                raise self._error(
                    number,
                    f"{line.strip()!r} could be one seed or several. Remove the thousands "
                    "separators, or put one seed on each line",
                )

    def _error(self, number: int, problem: str) -> InputError:
        return InputError(f"{self._path}, line {number}: {problem.rstrip('.')}.")
