def bind(avx2: bool, width: int, buffers: tuple[object, ...], /) -> object:
    """A network over these buffers, which it shares: boards, and then the tensors of play."""

def logits(network: object, count: int, /) -> bytes:
    """An int32 for each of the first boards."""

def trace(network: object, count: int, /) -> bytes:
    """For each of the first boards, 4 × 64 groups, as many members, and 2 × width int16 sums."""

def has_avx2() -> bool: ...
