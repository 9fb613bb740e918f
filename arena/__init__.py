"""Arena: is the new policy really better than the old one?

The names here, and those of `arena.drop7` and `arena.testing`, are the whole public API.
"""

from arena.errors import IllegalAction, InputError
from arena.plugin.budget import Budget, Seat
from arena.plugin.contracts import Episode, Evaluator, Game, Objective, Policy, revision, spec
from arena.plugin.drawing import Bars, Drawing, Scatter, Tile
from arena.plugin.hooks import Factories, hookimpl
from arena.plugin.program import Command, Program
from arena.textfile import read_text

__all__ = [
    "Bars",
    "Budget",
    "Command",
    "Drawing",
    "Episode",
    "Evaluator",
    "Factories",
    "Game",
    "IllegalAction",
    "InputError",
    "Objective",
    "Policy",
    "Program",
    "Scatter",
    "Seat",
    "Tile",
    "hookimpl",
    "read_text",
    "revision",
    "spec",
]
