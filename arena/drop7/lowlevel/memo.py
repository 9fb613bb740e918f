"""A table that remembers recent values. Compiled."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel.bits import WORD, Board, same, scrambled


def key_at(keys: vec[u64], slot: i64) -> Board:
    at = slot * 4
    return (keys[at], keys[at + 1], keys[at + 2], keys[at + 3])


def set_key(keys: vec[u64], slot: i64, key: Board) -> None:
    at = slot * 4
    keys[at], keys[at + 1], keys[at + 2], keys[at + 3] = key


def dated(key: Board, decision: u64) -> Board:
    """A tagged key with a decision's 16-bit number too, so that older entries do not match it."""
    return (key[0], key[1], key[2] | (decision & 0xFF) << 56, key[3] | decision >> 8 << 56)


@final
class Memo:
    """Direct-mapped: a key has one slot, and takes it from whatever was there.

    Look with `holds`; then read `values[slot]` if it is there, or `store` the value if it is not.
    """

    def __init__(self, slot_bits: i64) -> None:
        slots: i64 = 1 << slot_bits
        self._mask = u64(slots - 1)
        self._keys: Final = vec[u64]([WORD] * (4 * slots))  # no board fills its spare bits
        self.values: Final = vec[float]([0.0] * slots)

    def slot(self, key: Board) -> i64:
        return i64(scrambled(key) & self._mask)

    def holds(self, slot: i64, key: Board) -> bool:
        return same(key, key_at(self._keys, slot))

    def store(self, slot: i64, key: Board, value: float) -> None:
        set_key(self._keys, slot, key)
        self.values[slot] = value
