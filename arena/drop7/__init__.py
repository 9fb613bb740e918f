"""Drop7 Hardcore: what a policy or an evaluator needs to know of the game.

Compiled searches and evaluators build on `arena.drop7.lowlevel`, which is not a stable interface.
"""

from arena.drop7.batch import Batch
from arena.drop7.position import Position
from arena.drop7.rounds import Round
from arena.drop7.rules import Outcome, Rules

__all__ = ["Batch", "Outcome", "Position", "Round", "Rules"]
