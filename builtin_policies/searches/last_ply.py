"""A shortcut through kernel.c for the last ply of a search with the fair leaf. Compiled.

That ply is nearly all of such a search. The kernel gives the same values and work, bit for bit.
"""

import math
from array import array
from importlib import import_module
from importlib.util import find_spec
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel.bits import Board
from arena.drop7.lowlevel.leaf import Leaf
from arena.drop7.lowlevel.memo import set_key
from builtin_policies.evaluators.fair import Fair
from builtin_policies.searches.payoff import Payoff

_KERNEL: Final = "builtin_policies.searches.kernel"  # an install with no compiler lacks it
_MOST_SAMPLES: Final = 32


@final
class LastPly:
    """After `value`, `moves` and `leaves` count the sampled moves and leaves of that node."""

    def __init__(self, leaf: Fair, payoff: Payoff, samples: i64, portable: bool = False) -> None:
        self.most_work: Final = 2 * 7 * samples
        self.moves: i64 = 0
        self.leaves: i64 = 0
        self._node: Final = vec[u64]([0] * 8)  # the kernel's `Node`
        weights = array("d", leaf.weights()).tobytes()
        pay = (payoff.per_point, payoff.per_move, payoff.death)
        self._solve = import_module(_KERNEL).bind(self._node, weights, pay, samples, portable)

    def value(self, board: Board, disc: u64, rise: u64, seed: u64, rise_bonus: u64) -> float:
        """Of a canonical position's best column."""
        set_key(self._node, 0, board)
        set_key(self._node, 1, (disc, rise, seed, rise_bonus))
        answer: tuple[float, i64, i64] = self._solve()
        best, self.moves, self.leaves = answer
        return best


def last_ply_of(leaf: Leaf, payoff: Payoff, samples: i64) -> LastPly | None:
    suits = samples <= _MOST_SAMPLES and math.isnan(payoff.ceiling)
    if suits and isinstance(leaf, Fair) and find_spec(_KERNEL):
        return LastPly(leaf, payoff, samples)
    return None
