"""What a learned evaluator predicts, and the units in which it may answer."""

from pathlib import Path
from typing import Literal

from arena import InputError

Target = Literal["score", "moves"]
Unit = Literal["points", "moves"]


def check_unit(path: Path, target: Target, unit: Unit) -> None:
    if unit == "moves" and target != "moves":
        raise InputError(
            f"{path} predicts score, so it cannot be valued in moves. "
            "Leave out `unit`, or train weights with --target moves."
        )
