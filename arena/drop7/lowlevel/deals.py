"""Where a game's discs and reveals come from: a seed or a script. Compiled.

The generators and their constants are those of keshavsaharia/drop7-bench.
"""

from typing import Final

from mypy_extensions import i64, u64

from arena.drop7.lowlevel.bits import (
    LEFT_COLUMN,
    WORD,
    Board,
    code_at,
    count,
    first_index,
    put,
    raised,
    settled,
    without,
)
from arena.drop7.lowlevel.engine import Reveals

LOW_32: Final = 0xFFFF_FFFF
GOLDEN: Final = 0x9E37_79B9
MURMUR: Final = 0x85EB_CA6B
REVEAL_TAG: Final = 0x5245_564C
_DISC_TAG: Final = 0x4E45_5854

GENERATED_MOVES: Final = 2000
GENERATED_ROWS: Final = 420


def mix(word: u64) -> u64:
    """Scramble the low 32 bits."""
    word &= LOW_32
    word = (word ^ word >> 16) * 0x7FEB_352D & LOW_32
    word = (word ^ word >> 15) * 0x846C_A68B & LOW_32
    return word ^ word >> 16


def face_of(word: u64) -> u64:
    """A disc from 32 random bits."""
    return 1 + (word * 7 >> 32)


def mulberry(seed: u64, index: u64) -> u64:
    """Output number `index`, from 1, of the generator Mulberry32."""
    a = (seed + index * 0x6D2B_79F5) & LOW_32
    b = (a ^ a >> 15) * (a | 1) & LOW_32
    b ^= (b + (b ^ b >> 7) * (b | 61)) & LOW_32
    return b ^ b >> 14


class Deal(Reveals):
    """All the chance of one game."""

    def disc(self, move: u64) -> u64:
        """Turn to a move, counted from 1, and give its disc."""
        raise NotImplementedError


class SeededDeal(Deal):
    """Every move has its own streams, so all policies get the same discs on a seed."""

    def __init__(self, seed: u64) -> None:
        self.seed = seed
        self.move: u64 = 0
        self.drawn: u64 = 0

    def disc(self, move: u64) -> u64:
        self.move = move
        self.drawn = 0
        return face_of(mix(self.seed ^ (move * GOLDEN & WORD) ^ _DISC_TAG))

    def face(self, cell: u64, covers: u64) -> u64:
        self.drawn += 1
        stream = mix(self.seed ^ (self.move * MURMUR & WORD) ^ REVEAL_TAG)
        return face_of(mulberry(stream, self.drawn))


class Script:
    """The fixed future of a round: a disc for each of `moves`, and `rows` of hidden values."""

    def __init__(self, moves: u64, rows: u64) -> None:
        self.moves = moves
        self.rows = rows

    def face(self, index: u64) -> u64:
        """Item `index`, from 0, of the discs followed by the rows."""
        raise NotImplementedError


class GeneratedScript(Script):
    def __init__(self, seed: u64) -> None:
        super().__init__(GENERATED_MOVES, GENERATED_ROWS)
        self.seed = seed

    def face(self, index: u64) -> u64:
        return face_of(mulberry(self.seed, index + 1))


class ListedScript(Script):
    def __init__(self, discs: bytes, rows: bytes) -> None:
        super().__init__(len(discs), len(rows) // 7)
        self.faces = discs + rows

    def face(self, index: u64) -> u64:
        return self.faces[i64(index)]


class ScriptedDeal(Deal):
    """Hidden values travel with their covers.

    Covers never pass one another, so `latent` holds their values as they would lie if the board
    had no other discs. With `rises` it is the whole state: a search may save and restore both.
    """

    def __init__(self, script: Script) -> None:
        self.script = script
        self.latent: Board = (0, 0, 0, 0)
        self.rises: u64 = 0
        self._lay_floor()

    def disc(self, move: u64) -> u64:
        # The position after the last move has a disc too, though it is never dropped.
        return self.script.face(min(move, self.script.moves) - 1)

    def face(self, cell: u64, covers: u64) -> u64:
        index = first_index(cell)
        covers_below = count(covers >> 8 >> index & LEFT_COLUMN)
        place = (6 - covers_below) * 8 + (index & 7)
        value = code_at(self.latent, place)
        self.latent = settled(without(self.latent, u64(1) << place))
        return value

    def rise(self) -> None:
        self.latent = raised(self.latent)
        self.rises += 1
        self._lay_floor()

    def _lay_floor(self) -> None:
        start = self.script.moves + self.rises * 7
        for column in range(u64(7)):
            self.latent = put(self.latent, u64(1) << 48 + column, self.script.face(start + column))
