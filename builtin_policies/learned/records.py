"""What a file of weights says about itself, whatever its model."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0, le=2**62)]
Seed = Annotated[int, Meta(ge=0, le=2**32)]
Kind = Literal["weights", "checkpoint"]


class Totals(Struct, frozen=True):
    """All the training games up to some point."""

    games: Count = 0
    moves: Count = 0
    score: Count = 0


class Record(Struct, frozen=True):
    """The `recipe` is the model's own. `curve` ends with the totals of the whole training."""

    kind: Kind
    model: str
    recipe: dict[str, Any]
    trained_on: list[tuple[Seed, Seed]]  # (first seed, count)
    curve: Annotated[list[Totals], Meta(min_length=1)]
    # Kept in checkpoints only, so that equal weights are equal files.
    seconds: Annotated[float, Meta(ge=0)] = 0.0
    cpu_seconds: Annotated[float, Meta(ge=0)] = 0.0
