"""Reads a table of scores, however a spreadsheet saved it."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from arena.errors import InputError
from arena.textfile import read_text

MOST_ROWS = 1_000_000
_NEEDED, _OPTIONAL = ("side", "score"), ("game", "member", "step", "seed")
# Words in a heading that suggest that it is meant as one of those.
_MEANT = {
    "step": r"(?:time)?step|frame|checkpoint|ckpt|iter(?:ation)?|epoch|update",
    "member": r"member|run|trial|replicate|rep|train(?:ing)? seed",
    "game": r"game|task|env(?:ironment)?",
    "seed": r"(?<!train )(?<!training )seed",
}
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 50
_SUMS = ("total", "sum", "mean", "average", "grand total", "subtotal")
_PLAIN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_SPACES = re.compile(r"(?<=\d)[ '\u00a0\u202f\u2019](?=\d{3}(?!\d))")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ".,"}


class ScoreRow(NamedTuple):
    line: int
    side: str
    game: str | None
    member: str | None
    step: int | None
    seed: int | None
    score: float


def read_scores(path: Path) -> tuple[list[ScoreRow], list[str]]:
    """With the headings of the columns that it ignores."""
    file = _ScoreFile(path)
    return file.rows(), [it for it in file.names if it and it not in (*_NEEDED, *_OPTIONAL)]


class _ScoreFile:
    def __init__(self, path: Path) -> None:
        self._path, self._lines = path, read_text(path).split("\n")
        if len(self._lines) > 2 * MOST_ROWS:
            raise self._too_long()
        self._header, self._separator, self.names = self._find_header()

    def rows(self) -> list[ScoreRow]:
        cells = list(self._cells())
        if not cells:
            raise InputError(f"{self._path} has a header, and no scores. Add a row for each.")
        if len(cells) > MOST_ROWS:
            raise self._too_long()
        mark = self._decimal_mark([(line, own["score"]) for line, own in cells])
        return [self._row(line, own, mark) for line, own in cells]

    def _find_header(self) -> tuple[int, str, list[str]]:
        """The first line that names both needed columns. Any before it are a title."""
        for number, line in enumerate(self._lines[:_MOST_TITLE_LINES], 1):
            for separator in _SEPARATORS:
                row = next(
                    csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), []
                )
                names = [_tidy(each).lower() for each in row]
                if set(_NEEDED) <= set(names):
                    if twice := [it for it in (*_NEEDED, *_OPTIONAL) if names.count(it) > 1]:
                        raise self._error(number, f"two columns are called {twice[0]}. Rename one")
                    self._refuse_near_misses(number, names)
                    return number, separator, names
        raise InputError(
            f"{self._path} has no row that names the columns `side` and `score`. Save it as CSV,"
            f" with a row for each score, under those headings and any of: {', '.join(_OPTIONAL)}."
        )

    def _refuse_near_misses(self, line: int, names: list[str]) -> None:
        """Were such a column ignored, its rows would be pooled as one policy's games."""
        for name in (each for each in names if each not in (*_NEEDED, *_OPTIONAL)):
            words = re.sub(r"[\W_]+", " ", name)
            for own, pattern in _MEANT.items():
                if own not in names and re.search(rf"\b(?:{pattern})s?\b", words):
                    text = f"a column is called {name}. Call it {own}, or remove it"
                    raise self._error(line, text)

    def _cells(self) -> Iterator[tuple[int, dict[str, str]]]:
        text, width = "\n".join(self._lines[self._header :]), len(self.names)
        rows = csv.reader(
            io.StringIO(text), delimiter=self._separator, skipinitialspace=True, strict=False
        )
        start = self._header + 1
        try:
            for row in rows:
                cells, line, start = list(map(_tidy, row)), start, self._header + rows.line_num + 1
                is_header = [each.lower() for each in cells[:width]] == self.names
                if (
                    not any(cells)
                    or is_header
                    or (cells[0].startswith(("#", "```")) and not any(cells[1:]))
                ):
                    continue
                if any(cells[width:]):
                    problem = f"there are more cells than the header's {width}"
                    raise self._error(line, f"{problem}. Put a number that has a comma in quotes")
                yield line, dict(zip(self.names, cells + [""] * width, strict=False))
        except csv.Error as error:
            raise self._error(start, f"{error}. Check its quotes") from None

    def _decimal_mark(self, scores: list[tuple[int, str]]) -> str:
        """1,234 may be either, so it goes by the scores that can be only one."""
        marks: dict[str, tuple[int, str]] = {}
        doubtful = None
        for line, text in scores:
            own = re.findall("[.,]", text := _number_text(text))
            if len(set(own)) > 1 or (own and not _GROUPED[own[0]].fullmatch(text)):
                marks.setdefault(own[-1], (line, text))
            elif own[1:]:
                marks.setdefault({".": ",", ",": "."}[own[0]], (line, text))
            elif own == [","] or (own and self._separator == ";"):
                doubtful = doubtful or (line, text)
        if len(marks) > 1:
            first, (line, text) = marks.values()
            raise self._error(line, f"{text!r} has another decimal mark than {first[1]!r}. Use one")
        if doubtful and not marks:
            problem = f"{doubtful[1]!r} could have a decimal mark or a thousands separator"
            raise self._error(
                doubtful[0], f"{problem}. Save the scores with another number of decimals"
            )
        return next(iter(marks), ".")

    def _row(self, line: int, cells: dict[str, str], mark: str) -> ScoreRow:
        if any(cells.get(each, "").lower() in _SUMS for each in (*_NEEDED[:1], *_OPTIONAL)):
            raise self._error(line, "this row sums up others. Remove it")
        if not cells["side"]:
            raise self._error(line, "it has no side. Fill in the name on every row")
        text, other = _number_text(cells["score"]), {".": ",", ",": "."}[mark]
        whole, _, fraction = text.partition(mark)
        if other not in whole or _GROUPED[other].fullmatch(whole):
            text = whole.replace(other, "") + f".{fraction}" * (mark in text)
        if not (_PLAIN.fullmatch(text) and math.isfinite(float(text))):
            problem = f"the score {cells['score'][:40]!r} is not a number"
            raise self._error(line, f"{problem}. Write one, with no unit; or remove the row")
        step, seed = (self._whole(line, name, cells.get(name, "")) for name in ("step", "seed"))
        game, member = (cells.get(name) or None for name in ("game", "member"))
        return ScoreRow(line, cells["side"], game, member, step, seed, float(text))

    def _whole(self, line: int, name: str, cell: str) -> int | None:
        if not (text := _number_text(cell)):
            return None
        if grouped := next((it for it in ",." if _GROUPED[it].fullmatch(text)), None):
            if text.count(".") == 1 and self._separator != ";":
                raise self._error(line, f"the {name} {cell!r} is ambiguous. Write plain digits")
            text = text.replace(grouped, "")
        text = re.sub(r"[.,]0+$", "", text)
        if name == "step" and re.fullmatch(r"\d(?:[.,]\d+)?[eE]\+?\d\d?", text):
            text = f"{float(text.replace(',', '.')):f}".removesuffix(".000000")
        if not re.fullmatch(r"\+?\d{1,18}|0[xX][0-9a-fA-F]{1,15}", text):
            raise self._error(line, f"the {name} {cell[:40]!r} is not a whole number from 0")
        return int(text, 16 if "x" in text.lower() else 10)

    def _too_long(self) -> InputError:
        return InputError(f"{self._path} is over the limit of {MOST_ROWS:,} scores. Split it.")

    def _error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self._path}, line {line}: {problem}.")


def _tidy(cell: str) -> str:
    """A spreadsheet may guard a cell's text as ="007" or '007."""
    text = " ".join(cell.replace("\u200b", "").split())
    return re.sub(r"""^="(.*)"$|^'(?=[-+=@\d])""", lambda it: it[1] or "", text)


def _number_text(cell: str) -> str:
    return _SPACES.sub("", cell).replace("\u2212", "-")
