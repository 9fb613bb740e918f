"""A move's notes, as plain data of a bounded size that every export can hold. Compiled."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Mapping
from typing import Any, Final

from arena.plugin.credentials import scrubbed

# For one seat: its notes may take so much in a game, and so much more with each of its moves.
NOTE_BYTES_A_GAME: Final = 32 * 1024
NOTE_BYTES_A_MOVE: Final = 1024
NOTE_BYTES_A_WAITING_MOVE: Final = 256 * 1024  # which has room for prompts and replies
_LONGEST_CREDENTIAL: Final = 4096
_DEEPEST: Final = 8
_WIDEST_INTEGER: Final = 2**63
_CUT: Final = "… (over the limit on notes)"


class NoteTaker:
    """Notes are an aid, so no fault in them is the game's end. What does not fit is cut."""

    def __init__(self) -> None:
        self.room = NOTE_BYTES_A_GAME

    def take(self, notes: object) -> dict[str, Any]:
        kept = self._plain(notes, 0)
        return kept if isinstance(kept, dict) else {"notes": kept}

    def _plain(self, value: Any, depth: int) -> Any:
        self.room -= 2
        if value is None or type(value) is bool:
            return value
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, float):
            self.room -= 7
            return float(value) if math.isfinite(value) else str(value)
        if isinstance(value, int):
            if abs(value) < _WIDEST_INTEGER:
                self.room -= 3
                return int(value)
            return self._text(str(value) if value.bit_length() < 4096 else _CUT)
        if depth < _DEEPEST:
            if isinstance(value, Mapping):
                return self._table(value, depth + 1)
            if isinstance(value, list | tuple):
                return self._items(value, depth + 1)
            if hasattr(value, "tolist"):
                return self._plain(value.tolist(), depth + 1)
        return self._text(reprlib.repr(value))

    def _table(self, table: Any, depth: int) -> dict[str, Any]:
        kept: dict[str, Any] = {}
        for key, item in table.items():
            if self.room <= 0:
                kept["…"] = _CUT
                break
            name = self._text(str(key))
            kept[name] = self._plain(item, depth)
        return kept

    def _items(self, items: Any, depth: int) -> list[Any]:
        kept: list[Any] = []
        for item in items:
            if self.room <= 0:
                kept.append(_CUT)
                break
            kept.append(self._plain(item, depth))
        return kept

    def _text(self, text: str) -> str:
        room = max(self.room, 0)
        data = scrubbed(text[: room + _LONGEST_CREDENTIAL]).encode("utf-8", "backslashreplace")
        self.room -= min(len(data), room)
        return data[:room].decode("utf-8", "ignore") + (_CUT if len(data) > room else "")
