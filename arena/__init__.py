"""Arena: is the new policy really better than the old one?

The names here, and those of `arena.drop7` and `arena.testing`, are the whole public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from arena.errors import IllegalAction, InputError, Unavailable
from arena.plugin.budget import Budget, Seat
from arena.plugin.contracts import (
    Episode,
    Evaluator,
    Game,
    Objective,
    Policy,
    Simulator,
    revision,
    spec,
)
from arena.plugin.drawing import Bars, Drawing, Scatter, Tile
from arena.plugin.hooks import Factories, hookimpl
from arena.plugin.program import Command, Program
from arena.plugin.words import describe
from arena.textfile import read_text, write_text

if TYPE_CHECKING:
    from arena.api.bundles import bundle
    from arena.api.components import check, freeze, load
    from arena.api.matches import match, tournament
    from arena.api.planning import plan
    from arena.api.procedures import bisect, history, ladder, register_study, run_study, tune
    from arena.api.records import (
        export,
        import_games,
        import_scores,
        leaderboard,
        load_game,
        runs,
        show,
        verify,
    )
    from arena.api.workers import warm_workers
    from arena.report.results import (
        BisectResult,
        ComparisonResult,
        Leaderboard,
        MatchResult,
        StudyResult,
        TournamentResult,
        TuningResult,
    )
    from arena.specs.target import Target

# These load on first use: a plugin, a worker and `arena --help` need none of them.
_LAZY = {
    "api.bundles": ("bundle",),
    "api.components": ("check", "freeze", "load"),
    "api.matches": ("match", "tournament"),
    "api.records": (
        "export",
        "import_games",
        "import_scores",
        "leaderboard",
        "load_game",
        "runs",
        "show",
        "verify",
    ),
    "api.workers": ("warm_workers",),
    "api.planning": ("plan",),
    "api.procedures": ("bisect", "history", "ladder", "register_study", "run_study", "tune"),
    "specs.target": ("Target",),
    "report.results": (
        "BisectResult",
        "ComparisonResult",
        "Leaderboard",
        "MatchResult",
        "StudyResult",
        "TournamentResult",
        "TuningResult",
    ),
}

__all__ = [
    "Bars",
    "BisectResult",
    "Budget",
    "Command",
    "ComparisonResult",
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
    "Simulator",
    "StudyResult",
    "Target",
    "Tile",
    "TournamentResult",
    "TuningResult",
    "Unavailable",
    "bisect",
    "bundle",
    "check",
    "describe",
    "export",
    "freeze",
    "history",
    "hookimpl",
    "import_games",
    "import_scores",
    "ladder",
    "leaderboard",
    "load",
    "load_game",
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
    "warm_workers",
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
