"""The text of specs: parsed, never evaluated. Gates reuse the scanner and the arguments."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from arena.errors import InputError
from arena.plugin.names import fold

MAX_LENGTH = 65_536
MAX_DEPTH = 32

_SPACE = re.compile(r"\s*")
_NAME = re.compile(r"[^\W\d]\w*(?:[-.]\w+)*")
_NUMBER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F_]+|(?:\d[\d_]*\.?[\d_]*|\.\d+)(?:[eE][-+]?\d+)?)")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""", re.DOTALL)
_ESCAPE = re.compile(r"""\\(u[0-9a-fA-F]{4}|[\\"'/bfnrt])""")
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}


@dataclass(frozen=True)
class Call:
    """A name with keyword arguments. A bare name has none."""

    name: str
    arguments: dict[str, Term] = field(default_factory=dict)

    def __str__(self) -> str:
        arguments = ", ".join(f"{key}={write(term)}" for key, term in self.arguments.items())
        return f"{self.name}({arguments})" if arguments else self.name


Term = bool | int | float | str | list["Term"] | dict[str, "Term"] | Call | None


def write(term: Term) -> str:
    """The text that parses back to `term`."""
    if isinstance(term, Call):
        return str(term)
    if isinstance(term, list):
        return f"[{', '.join(map(write, term))}]"
    if isinstance(term, dict):
        return f"{{{', '.join(f'{write(key)}: {write(item)}' for key, item in term.items())}}}"
    return "none" if term is None else json.dumps(term, ensure_ascii=False)


def parse_spec(text: str) -> Call:
    parser = Parser(text, "spec")
    call = parser.call()
    parser.finish()
    return call


class Parser:
    """Recursive descent over `text`. `what` names the language in errors."""

    def __init__(self, text: str, what: str) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"A {what} may have {MAX_LENGTH:,} characters, not {len(text):,}.")
        if "\0" in text or re.search("[\ud800-\udfff]", text):
            raise InputError(f"The {what} {text!a} is not text. Write it in UTF-8.")
        self.text, self.what = text, what
        self.at = 0
        self._depth = 0

    def fail(self, problem: str) -> NoReturn:
        start = max(0, self.at - 60)
        excerpt = re.sub(r"\s", " ", self.text[start : self.at + 40])
        pointer = " " * (self.at - start) + "^"
        raise InputError(f"Malformed {self.what}: {problem}\n  {excerpt}\n  {pointer}")

    def scan(self, pattern: re.Pattern[str]) -> str | None:
        self._skip_space()
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
            return found[0]
        return None

    def take(self, *symbols: str) -> str | None:
        self._skip_space()
        for symbol in symbols:
            if self.text.startswith(symbol, self.at):
                self.at += len(symbol)
                return symbol
        return None

    def expect(self, symbol: str, hint: str = "") -> None:
        if not self.take(symbol):
            self.fail(f"expected '{symbol}'{hint}")

    def finish(self) -> None:
        self._skip_space()
        if self.at < len(self.text):
            self.fail("expected the end")

    def descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            self.fail(f"nested deeper than the limit of {MAX_DEPTH}")

    def ascend(self) -> None:
        self._depth -= 1

    def name(self, expected: str = "a name") -> str:
        return self.scan(_NAME) or self.fail(f"expected {expected}")

    def number(self) -> int | float | None:
        text = self.scan(_NUMBER)
        if text is None:
            return None
        try:
            if "x" in text.lower():
                number: int | float = int(text, 16)
            else:
                number = float(text) if re.search("[.eE]", text) else int(text)
            if math.isfinite(number):
                return number
        except (ValueError, OverflowError):
            pass
        return self.fail(f"{text[:30]} is not a finite number")

    def call(self) -> Call:
        name = self.name()
        return Call(name, self.arguments() if self.take("(") else {})

    def arguments(self) -> dict[str, Term]:
        """`key=value` pairs, up to and including the closing parenthesis."""
        self.descend()
        arguments: dict[str, Term] = {}
        while not self.take(")"):
            key = self.name("a parameter, written name=value, or ')'")
            if fold(key) in map(fold, arguments):
                self.fail(f"{key} is given twice")
            self.expect("=", "; parameters are written name=value")
            arguments[key] = self.term()
            if not self.take(","):
                self.expect(")", " or ','; text and paths go in quotes")
                break
        self.ascend()
        return arguments

    def term(self) -> Term:
        if (number := self.number()) is not None:
            return number
        if (string := self._string()) is not None:
            return string
        if self.take("["):
            return self._list()
        if self.take("{"):
            return self._table()
        name = self.name("a value; text and paths go in matching quotes")
        if name.lower() in _CONSTANTS:
            return _CONSTANTS[name.lower()]
        return Call(name, self.arguments() if self.take("(") else {})

    def _list(self) -> list[Term]:
        self.descend()
        items = []
        while not self.take("]"):
            items.append(self.term())
            if not self.take(","):
                self.expect("]", " or ','")
                break
        self.ascend()
        return items

    def _table(self) -> dict[str, Term]:
        self.descend()
        table: dict[str, Term] = {}
        while not self.take("}"):
            key = self._string()
            key = self.name("a key") if key is None else key
            if key in table:
                self.fail(f"{key} is given twice")
            if not self.take(":", "="):
                self.fail("expected ':'")
            table[key] = self.term()
            if not self.take(","):
                self.expect("}", " or ','")
                break
        self.ascend()
        return table

    def _string(self) -> str | None:
        quoted = self.scan(_STRING)
        if quoted is None:
            return None
        # An unknown escape stays as typed, as in Python.
        text = _ESCAPE.sub(lambda e: "'" if e[1] == "'" else json.loads(f'"{e[0]}"'), quoted[1:-1])
        try:
            return text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            self.fail("a \\u escape is half of a surrogate pair")

    def _skip_space(self) -> None:
        space = _SPACE.match(self.text, self.at)
        self.at = space.end() if space else self.at


def one_or_many(given: object) -> list[Any]:
    """Where a list is expected, one text or number stands for a list of itself."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
