"""The referee's command, with the placeholders of CG Arena and of psyleague."""

import re
from collections.abc import Sequence
from dataclasses import replace

import arena

_SEED, _PLAYERS = "{SEED}", "{PLAYERS}"
# psyleague passes names, from which its commands build paths: %DIR%/%P1%.exe is the whole bot.
_PSYLEAGUE = re.compile(r"(?:(?:\./)?%DIR%/)?%(P\d+|ALL_PLAYERS|SEED)%(?:\.exe\b)?")
_KNOWN = re.compile(r"\{(SEED|PLAYERS|P\d+)\}")
_SEAT = re.compile(r"\{P(\d+)\}")
_PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Z][A-Z_\d]*|seed|players|p\d+)\}|%[A-Z][A-Z_\d]+%")
_IN_A_PATH = re.compile(r"/\{(PLAYERS|P\d+)\}|\{(PLAYERS|P\d+)\}[./]\w")
_CHOICES = "Write {SEED} for the seed, and {PLAYERS} or {P1} {P2} ... for the bots' whole commands."


class Template:
    def __init__(self, command: arena.Command, seats: int) -> None:
        self.seats = seats
        self._command = command
        words = [_in_one_spelling(word) for word in command.argv[1:]]
        if not any(map(_KNOWN.search, words)):
            words += [_SEED, _PLAYERS]
        self._words = [each for word in words for each in _for_each_seat(word, seats)]
        self.takes_seed = any(_SEED in word for word in self._words)
        _check_seats(self._words, seats)

    def filled(self, seed: int, bots: Sequence[str]) -> arena.Command:
        values = {"SEED": str(seed), **{f"P{seat}": bot for seat, bot in enumerate(bots, 1)}}
        words = (_KNOWN.sub(lambda found: values[found[1]], word) for word in self._words)
        return replace(self._command, argv=(self._command.argv[0], *words))


def _in_one_spelling(given: str) -> str:
    word = _PSYLEAGUE.sub(lambda found: f"{{{found[1].removeprefix('ALL_')}}}", given)
    if unknown := _PLACEHOLDER.search(_KNOWN.sub("", word)):
        raise arena.InputError(f"its command has {unknown[0]}, which is no placeholder. {_CHOICES}")
    if _IN_A_PATH.search(word):
        raise arena.InputError(f"its command takes a bot for a file's name in {given}. {_CHOICES}")
    return word


def _for_each_seat(word: str, seats: int) -> list[str]:
    if _PLAYERS not in word:
        return [word]
    return [word.replace(_PLAYERS, f"{{P{seat}}}") for seat in range(1, seats + 1)]


def _check_seats(words: list[str], seats: int) -> None:
    named = {number for word in words for number in _SEAT.findall(word)}
    if named != {str(seat) for seat in range(1, seats + 1)}:
        listed = " ".join(f"{{P{number}}}" for number in sorted(named, key=int)) or "no bot"
        raise arena.InputError(
            f"its command names {listed}, but seats={seats}. Name each seat, counting from {{P1}},"
            " or write {PLAYERS} for all of them; or change seats."
        )
