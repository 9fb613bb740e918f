"""The game. Its one move is for every seat to say how its bot is started."""

from collections.abc import Mapping

import arena
from arena_referee.metrics import metric
from arena_referee.results import Result, excerpt, results_in
from arena_referee.running import launchers, output_of
from arena_referee.scoring import Scoring
from arena_referee.template import Template

_ONLY_PROGRAMS = (
    'a referee starts programs by itself. Give this side as bot:./program or bot:"python3 mine.py"'
)
_STAND_IN = "bot"  # stored in place of a command, whose paths belong to one machine


class Game:
    program = "bot"
    has_moves = False
    seed_bits = 52  # A program may read its seed as a float, or as a C int if it is small.

    def __init__(
        self,
        template: Template,
        scoring: Scoring,
        defaults: Mapping[str, float | None],
        deterministic: bool,
    ) -> None:
        self._template, self._scoring, self._defaults = template, scoring, defaults
        self.seats = template.seats
        self.scoring, self.score_range = scoring.name, scoring.range
        self.metrics = tuple(defaults)
        self.deterministic = deterministic

    def start(self, seed: int) -> "Episode":
        return Episode(self._template, self._scoring, self._defaults, seed)


class Episode:
    def __init__(
        self, template: Template, scoring: Scoring, defaults: Mapping[str, float | None], seed: int
    ) -> None:
        self._template, self._scoring, self._defaults = template, scoring, defaults
        self._seed = seed
        self.end: str | None = None
        self.to_act = range(template.seats)
        self.scores = [0.0] * template.seats
        self._metrics: dict[str, float | list[float]] = {
            name: default or 0.0 for name, default in defaults.items()
        }

    def observe(self, seat: int) -> None:
        """Only the referee shows a bot anything."""

    def play(self, actions: dict[int, object]) -> dict[int, str]:
        bots = [_command(actions[seat], seat) for seat in self.to_act]
        with launchers(bots) as made:
            output = output_of(self._template.filled(self._seed, list(map(str, made.paths))), made)
        results = results_in(output, len(bots))
        errors = {seat: why for result in results for seat, why in result.errors.items()}
        self.scores = self._scoring.scores(results, errors)
        self._measure(results, cut_short=bool(errors))
        self.end = "finished"  # even after an error, so that a forfeit keeps these scores
        if errors:
            seat = min(errors)
            reason = f": {excerpt(errors[seat])}" if errors[seat] else ""
            raise arena.IllegalAction(
                f"was at fault, by the referee's report{reason}", seat=sorted(errors)
            )
        return dict.fromkeys(actions, _STAND_IN)

    def metrics(self) -> dict[str, float | list[float]]:
        return self._metrics

    def _measure(self, results: list[Result], cut_short: bool) -> None:
        for name, default in self._defaults.items():
            # Data that a bot's error has left out is no fault of the referee's.
            fallback = 0.0 if default is None and cut_short else default
            self._metrics[name] = metric(name, fallback, results, self._template.seats)


def _command(action: object, seat: int) -> arena.Command:
    # Text would not do: a sandboxed policy could then have any command run outside its sandbox.
    if not isinstance(action, arena.Command):
        raise arena.IllegalAction(_ONLY_PROGRAMS, seat=seat)
    return action
