"""The stratified chance samples of one search node, as keshavsaharia/drop7-bench draws them.

They depend on the position and the depth alone: sibling columns share their luck, and a position
always gets the same answer. Compiled.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8, u32, u64

from arena.drop7.lowlevel.bits import Board, row_codes
from arena.drop7.lowlevel.deals import GOLDEN, LOW_32, MURMUR, REVEAL_TAG, mix
from arena.drop7.lowlevel.engine import Reveals

_POLICY_SEED: Final = 0xD707_5EED
_DISC_TAG: Final = 0x4449_5343
_FNV_OFFSET: Final = 0x811C_9DC5
_FNV_PRIME: Final = 0x0100_0193
_MOST_EVENTS: Final = 1 + 49 + 7  # the next disc, and every cover that a move can open


def board_digest(board: Board) -> u64:
    """FNV-1a over the cells' codes plus one, in reading order."""
    digest: u64 = _FNV_OFFSET
    for row in range(u64(7)):
        codes = row_codes(board, row)
        for column in range(u64(7)):
            digest = (digest ^ (codes >> column * 8 & 15) + 1) * _FNV_PRIME & LOW_32
    return digest


def node_seed(digest: u64, disc: u64, rise: u64, depth: u64) -> u64:
    """Of the node with this `board_digest` and `depth` plies left."""
    return mix((digest ^ disc) * _FNV_PRIME ^ rise ^ _POLICY_SEED ^ (depth + 1) * MURMUR)


@final
class Chance(Reveals):
    """Event 0 is the next disc and event i the i-th reveal. Each is drawn when first needed."""

    def __init__(self, samples: i64) -> None:
        self.samples: Final = samples
        self.divisor: Final = float(samples)
        self._faces: Final = vec[u8]([0] * (_MOST_EVENTS * samples))  # by event, then sample
        self._seed: u64 = 0
        self._drawn: i64 = 0  # how much of `_faces` belongs to this node
        self._events: u64 = 0
        self._cursor: i64 = 0

    def enter(self, digest: u64, disc: u64, rise: u64, depth: u64) -> None:
        """Turn to the node with this `board_digest` and `depth` plies left."""
        self._seed = node_seed(digest, disc, rise, depth)
        self._drawn = 0
        self._events = 0
        self._draw(_DISC_TAG, 1)

    def next_disc(self, sample: i64) -> u64:
        return u64(self._faces[sample])

    def select(self, sample: i64) -> None:
        """Let the next move take its reveals from this sample."""
        self._cursor = sample

    def face(self, cell: u64, covers: u64) -> u64:
        self._cursor += self.samples
        if self._cursor >= self._drawn:
            self._events += 1
            self._draw(REVEAL_TAG, self._events)
        return u64(self._faces[self._cursor])

    def _draw(self, tag: u64, number: u64) -> None:
        """Give each sample a point in its own stratum of [0, 1), and so a face."""
        samples = u64(self.samples)
        event = mix(self._seed ^ tag ^ number * MURMUR)
        stratum = u64(u32(event) % u32(samples))
        for sample in range(samples):
            jitter = mix(event ^ (sample + 1) * GOLDEN)
            sevenths = u32((stratum << 32 | jitter) * 7 >> 32)
            self._faces[self._drawn + i64(sample)] = u8(1 + sevenths // u32(samples))
            stratum += 1
            if stratum == samples:
                stratum = 0
        self._drawn += self.samples
