"""A search's cache of node values. Compiled."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, u64

from arena.drop7.lowlevel.bits import Board, same, scrambled
from arena.drop7.lowlevel.memo import key_at, set_key

MISSING: Final = 0
_FIRST_BUCKETS: Final = 1 << 12


@final
class Cache:
    """Exact, and when full it drops the entry least recently written or found.

    Entries are numbered from 1. Each is in its bucket's chain and in a ring by age, which entry 0
    closes. Storage grows with use, and `clear` costs only what was stored.
    """

    def __init__(self, capacity: i64) -> None:
        self.size: i64 = 0
        self.values = vec[float]([0.0])
        self._capacity = capacity
        self._heads = vec[i32]([0] * _FIRST_BUCKETS)
        self._keys = vec[u64]([0, 0, 0, 0])
        self._chain = vec[i64]([0])
        self._older = vec[i64]([0])
        self._newer = vec[i64]([0])

    def clear(self) -> None:
        while self.size:
            self._heads[self._bucket(key_at(self._keys, self.size))] = MISSING
            self.size -= 1
        self._older[0] = self._newer[0] = 0

    def find(self, key: Board) -> i64:
        """The key's place in `values`, or MISSING."""
        entry = i64(self._heads[self._bucket(key)])
        while entry != MISSING:
            if same(key_at(self._keys, entry), key):
                self._leave_ring(entry)
                self._join_ring(entry)
                break
            entry = self._chain[entry]
        return entry

    def add(self, key: Board, value: float) -> None:
        if self.size == self._capacity:
            entry = self._newer[0]
            self._leave_ring(entry)
            self._leave_chain(entry)
        else:
            entry = self.size = self.size + 1
            if entry == len(self.values):
                self._grow()
        set_key(self._keys, entry, key)
        self.values[entry] = value
        self._join_chain(entry, key)
        self._join_ring(entry)
        if 2 * self.size > len(self._heads):
            self._add_buckets()

    def _bucket(self, key: Board) -> i64:
        return i64(scrambled(key)) & len(self._heads) - 1

    def _grow(self) -> None:
        for _ in range(4):
            self._keys = append(self._keys, 0)
        self.values = append(self.values, 0.0)
        self._chain = append(self._chain, 0)
        self._older = append(self._older, 0)
        self._newer = append(self._newer, 0)

    def _add_buckets(self) -> None:
        self._heads = vec[i32]([0] * (2 * len(self._heads)))
        for entry in range(i64(1), self.size + 1):
            self._join_chain(entry, key_at(self._keys, entry))

    def _join_chain(self, entry: i64, key: Board) -> None:
        bucket = self._bucket(key)
        self._chain[entry] = i64(self._heads[bucket])
        self._heads[bucket] = i32(entry)

    def _join_ring(self, entry: i64) -> None:
        newest = self._older[0]
        self._older[entry], self._newer[entry] = newest, 0
        self._newer[newest] = self._older[0] = entry

    def _leave_ring(self, entry: i64) -> None:
        older, newer = self._older[entry], self._newer[entry]
        self._newer[older], self._older[newer] = newer, older

    def _leave_chain(self, entry: i64) -> None:
        bucket = self._bucket(key_at(self._keys, entry))
        before = i64(self._heads[bucket])
        if before == entry:
            self._heads[bucket] = i32(self._chain[entry])
            return
        while self._chain[before] != entry:
            before = self._chain[before]
        self._chain[before] = self._chain[entry]
