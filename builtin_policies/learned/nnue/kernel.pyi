from collections.abc import Callable

def bind(
    avx2: bool, traced: bool, width: int, buffers: tuple[object, ...], /
) -> Callable[[int], bytes]:
    """A network over these buffers, which it shares: boards, and then the tensors of play.

    The function gives a result for each of the first so many boards: an int32 logit; or, if
    `traced`, 4 × 64 groups, as many members, and 2 × width int16 sums.
    """

def has_avx2() -> bool: ...
