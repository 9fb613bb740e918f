"""Games that a referee program plays by itself, between bots that it starts."""

from typing import Annotated

from msgspec import Meta

import arena


@arena.revision(1)
def _referee(
    command: arena.Command,
    seats: Annotated[int, Meta(ge=1, le=100)] = 2,
    points: bool = False,
    score_range: list[float] | None = None,
    metrics: list[str] | dict[str, float] | None = None,
    deterministic: bool = False,
) -> arena.Game:
    """A program that plays a whole game, and prints JSON with `ranks` or `scores`, and `errors`.

    command: the referee, with {SEED}, and {PLAYERS} or {P1} {P2} ... Without any of them, the
        seed and the bots are added at its end.
    seats: how many bots play a game.
    points: score a bot by its entry in `scores`, and not by its place. One seat implies it.
    score_range: the lowest and the highest of those points, which forfeits need: [0, 100].
    metrics: names of other numbers in the result; or a table, of the value where one is absent.
    deterministic: the seed and the bots fix the result, so that runs may share games.
    """
    from arena_referee.game import Game
    from arena_referee.scoring import scoring_for
    from arena_referee.template import Template

    template = Template(command, seats)
    if deterministic and not template.takes_seed:
        raise arena.InputError(
            "a referee that is not given the seed cannot be deterministic. Add {SEED} to its"
            " command, or leave out deterministic=true."
        )
    defaults = dict(metrics) if isinstance(metrics, dict) else dict.fromkeys(metrics or ())
    return Game(template, scoring_for(seats, points, score_range), defaults, deterministic)


@arena.revision(1)
class _Bot:
    """A program for the game `referee` to start: bot:./mine, or bot:"python3 mine.py"."""

    game = "referee"
    metered = False  # The referee sets its own limits.

    def __init__(self, command: arena.Command) -> None:
        self._command = command

    def act(self, observation: object, budget: arena.Budget) -> arena.Command:
        return self._command


@arena.hookimpl
def arena_games() -> arena.Factories:
    return {"referee": _referee}


@arena.hookimpl
def arena_policies() -> arena.Factories:
    return {"bot": _Bot}
