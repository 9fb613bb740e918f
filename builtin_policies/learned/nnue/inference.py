"""The ways to run the integer network, which all give the same numbers."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from builtin_policies.learned.files import Tensors
from builtin_policies.learned.nnue import reference
from builtin_policies.learned.pages import prefer_huge_pages

# An install with no compiler has no kernel.
if COMPILED := find_spec("builtin_policies.learned.nnue.kernel") is not None:
    from builtin_policies.learned.nnue import kernel

Route = Literal["avx512", "avx2", "portable", "reference"]
_HUGE_PAGE = 2**21


def routes() -> list[Route]:
    """Those that this install has on this processor, fastest first."""
    return [*(name for name in get_args(Route) if COMPILED and kernel.has_route(name)), "reference"]


def logits_from(play: Tensors, boards: Any, route: Route | None = None) -> Callable[[int], bytes]:
    """A function that gives the int32 logits of the first so many boards that a buffer then holds.

    It keeps sums from call to call, so make another whenever the table has changed.
    """
    route = route or routes()[0]
    if route == "reference":
        planes = np.frombuffer(boards, np.uint64).reshape(-1, 4)
        return lambda count: reference.logits_of(play, planes[:count]).tobytes()
    return kernel.evaluator(bound(play, route), boards)


def bound(play: Tensors, route: Route) -> "kernel.Network":
    return kernel.bind(route, play["table"].shape[1], tuple(play.values()))


def aligned(table: NDArray[Any]) -> NDArray[Any]:
    """A copy that starts on a huge page: no row then straddles more cache lines than it must."""
    room = np.zeros(table.nbytes + 2 * _HUGE_PAGE, np.uint8)
    prefer_huge_pages(room)
    start = -room.ctypes.data % _HUGE_PAGE
    copy = room[start : start + table.nbytes].view(table.dtype).reshape(table.shape)
    copy[:] = table
    return copy
