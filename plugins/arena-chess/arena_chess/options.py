"""UCI options: what an engine declares, and whether the user's settings fit that."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

import arena

Value = bool | int | float | str

_DECLARATION = re.compile(r"option name (.+?) type (check|spin|combo|button|string)\b(.*)", re.I)
_FIELD = re.compile(r" (default|min|max|var)(?= |$)", re.IGNORECASE)
_EMPTY = "<empty>"
_THREADS = ("threads", "number of threads", "cores", "max cpus")


@dataclass(frozen=True)
class Option:
    name: str
    type: str
    default: str
    low: float
    high: float
    choices: list[str]

    def text_of(self, value: Value) -> str:
        """The value as the engine reads it."""
        text = str(value).lower() if isinstance(value, bool) else str(value)
        if self.type == "spin":
            fits = _is_integer(text) and self.low <= int(text) <= self.high
            wanted = f"a whole number from {self.low} to {self.high}"
        elif self.type == "string":
            fits, wanted = "\n" not in text and "\r" not in text, "one line of text"
        else:
            words = {"combo": self.choices, "check": ["true", "false"]}.get(self.type, ["true"])
            text = next((word for word in words if word.lower() == text.lower()), text)
            fits, wanted = text in words, " or ".join(words)
        if not fits:
            raise arena.InputError(f"The option {self.name} must be {wanted}, not {text!r}.")
        return text


def declared_in(line: str) -> Option | None:
    if not (match := _DECLARATION.fullmatch(" ".join(line.split()))):
        return None
    name, kind, rest = match.groups()
    _, *parts = _FIELD.split(rest)
    pairs = [
        (key.lower(), value.strip()) for key, value in zip(parts[::2], parts[1::2], strict=True)
    ]
    fields = dict(pairs)
    low, high = fields.get("min", ""), fields.get("max", "")
    return Option(
        name,
        kind.lower(),
        fields.get("default", ""),
        int(low) if _is_integer(low) else float("-inf"),
        int(high) if _is_integer(high) else float("inf"),
        [value for key, value in pairs if key == "var"],
    )


class Settings:
    """The user's options, checked. UCI ignores the letter case of names."""

    def __init__(self, declared: list[Option], given: Mapping[str, Value]) -> None:
        self._declared = {option.name.lower(): option for option in declared}
        self._given: dict[str, str] = {}
        self._spellings = {name.lower(): name for name in given}
        for name, value in given.items():
            if (key := name.lower()) not in self._declared:
                raise arena.InputError(f"The engine has no option {name!r}. {self._hint(key)}")
            if key in self._given:
                raise arena.InputError(f"The option {name} is given twice. Keep one.")
            self._given[key] = self._declared[key].text_of(value)
        if self._given.get("uci_chess960") == "true":
            raise arena.InputError(
                "Leave out UCI_Chess960: Arena sets it, unless the game is standard chess. "
                """For Chess960, give --game 'chess(variant="chess960")'."""
            )

    def commands(self) -> Iterator[str]:
        """In a fixed order, as the fingerprint has them; Threads first, as engines ask."""
        for key in sorted(self._given, key=lambda key: (key != "threads", key)):
            option = self._declared[key]
            value = f" value {self._given[key] or self._empty(option)}"
            yield f"setoption name {option.name}{'' if option.type == 'button' else value}"

    def tunables(self) -> Iterator[tuple[str, tuple[int, int, int]]]:
        """Each number's place in the spec, with its value and its range."""
        for key, option in self._declared.items():
            value, bounded = self._value(key), math.isfinite(option.high - option.low)
            if option.type == "spin" and bounded and _is_integer(value):
                name = self._spellings.get(key, option.name)
                yield f"options.{name}", (int(value), int(option.low), int(option.high))

    @property
    def threads(self) -> int:
        counts = (self._value(key) for key in _THREADS)
        return max([1, *(int(count) for count in counts if _is_integer(count))])

    @property
    def plays_chess960(self) -> bool:
        return "uci_chess960" in self._declared

    @property
    def deterministic(self) -> bool:
        """Threads race, and engines weaken themselves or pick book moves by unseeded chance."""
        skill = self._declared.get("skill level")
        return (
            self._value("threads") in ("", "0", "1")
            and (skill is None or self._value("skill level") == str(skill.high))
            and "true" not in (self._value("uci_limitstrength"), self._value("ownbook"))
        )

    def warnings(self) -> Iterator[str]:
        if "uci_elo" in self._given and self._value("uci_limitstrength") == "false":
            yield "UCI_Elo has no effect unless UCI_LimitStrength is true."
        if self._given.get("ponder") == "true":
            yield "Ponder is set, but an engine never gets to think on its opponent's time."

    def _empty(self, option: Option) -> str:
        """No text, as the engine writes it: in this option's default, or else in any other's.

        UCI says `<empty>`, but an engine that leaves a default blank takes that for a file's name.
        """
        defaults = [each.default for each in self._declared.values() if each.type == "string"]
        return "" if option.default != _EMPTY and "" in defaults else _EMPTY

    def _value(self, key: str) -> str:
        return self._given.get(key, self._declared[key].default if key in self._declared else "")

    def _hint(self, key: str) -> str:
        if nearest := get_close_matches(key, self._declared, n=1):
            return f"Did you mean {self._declared[nearest[0]].name!r}?"
        return f"It declares: {', '.join(each.name for each in self._declared.values()) or 'none'}."


def _is_integer(text: str) -> bool:
    return text.removeprefix("-").isdecimal()
