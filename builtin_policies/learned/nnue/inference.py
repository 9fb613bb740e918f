"""The ways to run the integer network, which all give the same numbers."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from builtin_policies.learned.files import Tensors
from builtin_policies.learned.nnue import reference
from builtin_policies.learned.nnue.features import FAMILIES, FIRST_GROUPS, codes_of, features_of
from builtin_policies.learned.pages import prefer_huge_pages

# An install with no compiler has no kernel.
if _COMPILED := find_spec("builtin_policies.learned.nnue.kernel") is not None:
    from builtin_policies.learned.nnue import kernel

Route = Literal["avx2", "portable", "reference"]
_HUGE_PAGE = 2**21


def routes() -> list[Route]:
    """Those that this install has on this processor, fastest first."""
    if not _COMPILED:
        return ["reference"]
    return ["avx2", "portable", "reference"] if kernel.has_avx2() else ["portable", "reference"]


def logits_from(play: Tensors, boards: Any, route: Route | None = None) -> Callable[[int], bytes]:
    """A function that gives the int32 logits of the first so many boards that a buffer then holds.

    It keeps sums from call to call, so make another whenever the table has changed.
    """
    route = route or routes()[0]
    if route == "reference":
        planes = np.frombuffer(boards, np.uint64).reshape(-1, 4)
        return lambda count: reference.logits_of(play, planes[:count]).tobytes()
    return _bound(play, boards, route, traced=False)


def trace(
    play: Tensors, boards: NDArray[np.uint64]
) -> tuple[NDArray[np.uint16], NDArray[np.int16]]:
    """Each board's features, family × 64 cells as a mask has them; and its sums, 2 × width."""
    if not _COMPILED:
        features = np.pad(features_of(codes_of(boards)), ((0, 0), (0, 0), (0, 1), (0, 1)))
        sums = reference.sums_of(play["table"], boards)
        return features.reshape(-1, FAMILIES, 64).astype(np.uint16), sums
    traced = _bound(play, boards, routes()[0], traced=True)(len(boards))
    form = [("parts", np.uint8, (2, FAMILIES, 64)), ("sums", np.int16, (2, play["table"].shape[1]))]
    rows = np.frombuffer(traced, form)
    groups, members = rows["parts"].swapaxes(0, 1)
    features = (groups + np.array(FIRST_GROUPS, np.uint16)[:, None]) * 64 + members
    return features * (members > 0), rows["sums"]


def aligned(table: NDArray[Any]) -> NDArray[Any]:
    """A copy that starts on a huge page: no row then straddles more cache lines than it must."""
    room = np.zeros(table.nbytes + 2 * _HUGE_PAGE, np.uint8)
    prefer_huge_pages(room)
    start = -room.ctypes.data % _HUGE_PAGE
    copy = room[start : start + table.nbytes].view(table.dtype).reshape(table.shape)
    copy[:] = table
    return copy


def _bound(play: Tensors, boards: Any, route: Route, traced: bool) -> Callable[[int], bytes]:
    return kernel.bind(route == "avx2", traced, play["table"].shape[1], (boards, *play.values()))
