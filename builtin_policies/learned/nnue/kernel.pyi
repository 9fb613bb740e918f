from collections.abc import Callable
from typing import type_check_only

@type_check_only
class Network: ...

@type_check_only
class Batch: ...

def has_route(name: str, /) -> bool: ...
def bind(route: str, width: int, play: tuple[object, ...], /) -> Network:
    """A network over the tensors of play, which it shares."""

def evaluator(network: Network, boards: object, /) -> Callable[[int], bytes]:
    """A function that gives an int32 logit for each of the first so many boards of a buffer."""

# The rest is for training. It releases the GIL, and threads may share a network and a batch.

def self_play(
    network: Network, rewards: tuple[float, float, float, float, int], seed: int, /
) -> tuple[int, int, bytes]:
    """One game's moves, score and examples. `rewards` are the fields of `selfplay.Rewards`."""

def new_batch(width: int, capacity: int, /) -> Batch:
    """Room for the table's gradient over so many examples."""

def backward(
    network: Network,
    batch: Batch,
    examples: object,
    span: tuple[int, int],
    scale_and_lambda: tuple[float, float],
    heads: tuple[object, ...],
    gradients: tuple[object, ...],
    /,
) -> None:
    """For a span of whole games: write the heads' gradients, and note the table's in the batch.

    `heads` and `gradients` are floats, in the shapes that the tensors have in play.
    """

def find_users(network: Network, batch: Batch, examples: object, /) -> None:
    """Note in the batch which examples use each row. It may run beside `backward`."""

def descend(
    network: Network,
    batch: Batch,
    table: object,
    squares: object,
    rows: tuple[int, int],
    step: tuple[float, float, float, float],
    /,
) -> None:
    """Take a `gradients.Step` for a span of rows, in the table's floats and in the network."""
