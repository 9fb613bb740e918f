"""Arena: is the new policy really better than the old one?

The names here, and those of `arena.drop7` and `arena.testing`, are the whole public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from arena.errors import IllegalAction, InputError
from arena.plugin.budget import Budget, Seat
from arena.plugin.contracts import Episode, Evaluator, Game, Objective, Policy, revision, spec
from arena.plugin.drawing import Bars, Drawing, Scatter, Tile
from arena.plugin.hooks import Factories, hookimpl
from arena.plugin.program import Command, Program
from arena.textfile import read_text, write_text

if TYPE_CHECKING:
    from arena.library.components import check, freeze, load
    from arena.library.integrity import verify
    from arena.library.matches import match, tournament
    from arena.library.planning import plan
    from arena.library.records import export, leaderboard, runs, show
    from arena.library.studies import ladder, register_study, run_study
    from arena.library.tuning import tune
    from arena.report.results import (
        Leaderboard,
        MatchResult,
        StudyResult,
        TournamentResult,
        TuningResult,
    )

# These load on first use: a plugin, a worker and `arena --help` need none of them.
_LAZY = {
    "library.components": ("check", "freeze", "load"),
    "library.matches": ("match", "tournament"),
    "library.records": ("export", "leaderboard", "runs", "show"),
    "library.planning": ("plan",),
    "library.studies": ("ladder", "register_study", "run_study"),
    "library.tuning": ("tune",),
    "library.integrity": ("verify",),
    "report.results": (
        "Leaderboard",
        "MatchResult",
        "StudyResult",
        "TournamentResult",
        "TuningResult",
    ),
}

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
    "Leaderboard",
    "MatchResult",
    "Objective",
    "Policy",
    "Program",
    "Scatter",
    "Seat",
    "StudyResult",
    "Tile",
    "TournamentResult",
    "TuningResult",
    "check",
    "export",
    "freeze",
    "hookimpl",
    "ladder",
    "leaderboard",
    "load",
    "match",
    "plan",
    "read_text",
    "register_study",
    "revision",
    "run_study",
    "runs",
    "show",
    "spec",
    "tournament",
    "tune",
    "verify",
    "write_text",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _LAZY.items():
            if name in names:
                return getattr(import_module(f"arena.{module}"), name)
        raise AttributeError(f"module 'arena' has no attribute {name!r}")
