"""The commands `arena drop7 train` and `arena drop7 inspect`."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from builtin_policies.learned.bundled import BUNDLED_NNUE

if TYPE_CHECKING:
    from builtin_policies.learned.training import Trainee

_DEFAULT_GAMES = 500_000
_COUNT = click.IntRange(1)
_POSITIVE = click.FloatRange(0, min_open=True)
_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


@click.group("drop7")
def group() -> None:
    pass  # Drop7's own group, into which Arena merges this one, has the help.


@group.group()
def train() -> None:
    """Learn an evaluator's weights from self-play."""


def _finite(_context: click.Context, _option: click.Parameter, number: float | None) -> Any:
    if number is not None and not math.isfinite(number):
        raise click.BadParameter(f"{number} is not a finite number.")
    return number


def _run_options(command: Callable[..., None]) -> Callable[..., None]:
    """What every model's trainer takes: `seed` for its recipe, and the rest for `_run`."""
    options = [
        click.option(
            "-o",
            "--output",
            required=True,
            type=click.Path(dir_okay=False, path_type=Path),
            help="The weights file to write. Its checkpoint goes beside it.",
        ),
        click.option(
            "--games",
            type=_COUNT,
            metavar="N",
            help=f"Stop at N games in all; {_DEFAULT_GAMES:,} if no limit is given.",
        ),
        click.option("--moves", type=_COUNT, metavar="N", help="Stop at N moves in all."),
        click.option(
            "--minutes",
            type=_POSITIVE,
            callback=_finite,
            metavar="M",
            help="Stop after M minutes of training in all.",
        ),
        click.option(
            "--seed",
            type=click.IntRange(0, 2**24 - 1),
            default=0,
            metavar="N",
            help="Chooses where in the cohort `train` the games begin.  [default: 0]",
        ),
        click.option(
            "--checkpoint-minutes",
            type=_POSITIVE,
            callback=_finite,
            default=5.0,
            metavar="M",
            help="Save every M minutes.  [default: 5]",
        ),
        click.option("--fresh", is_flag=True, help="Start again, and replace earlier training."),
        _json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _run(
    trainee: "Trainee",
    output: Path,
    checkpoint_minutes: float,
    fresh: bool,
    as_json: bool,
    **limits: float | None,
) -> None:
    from builtin_policies.learned.console import train_in_console
    from builtin_policies.learned.training import Limits, Run

    given = {name: limit for name, limit in limits.items() if limit is not None}
    run = Run(trainee, output, Limits(**given or {"games": _DEFAULT_GAMES}), fresh)
    train_in_console(run, checkpoint_minutes, as_json)


@train.command()
@click.option(
    "--layout",
    type=click.Choice(["original", "lines"]),
    default="original",
    show_default=True,
    help="Four-cell windows, or whole lines and six-cell windows.",
)
@click.option(
    "--method",
    type=click.Choice(["monte-carlo", "td"]),
    help="Learn from whole games, or move by move with temporal coherence.  "
    "[default: monte-carlo; td for lines]",
)
@click.option(
    "--target",
    type=click.Choice(["score", "moves"]),
    help="What remains to be predicted.  [default: moves; score for lines]",
)
@click.option(
    "--rate",
    type=click.FloatRange(0, 1, min_open=True),
    callback=_finite,
    metavar="X",
    help="The learning rate, at most 1.  [default: 0.005 for monte-carlo, 1 for td]",
)
@click.option(
    "--shared-games",
    type=click.IntRange(0),
    metavar="N",
    help="Original layout: train only the shared tables for the first N games.  [default: 100,000]",
)
@_run_options
def ntuple(
    layout: Literal["original", "lines"],
    method: Literal["monte-carlo", "td"] | None,
    target: Literal["score", "moves"] | None,
    rate: float | None,
    shared_games: int | None,
    seed: int,
    **options: Any,
) -> None:
    """Train an n-tuple network. Repeat the command to resume it, or to take it further.

    Play the result as expectimax(leaf=ntuple(weights="FILE")).
    """
    from builtin_policies.learned.ntuple import Recipe, Trainee

    if layout == "lines" and shared_games:
        raise click.UsageError("The layout lines has no shared tables. Leave out --shared-games.")
    if shared_games is None:
        shared_games = 100_000 if layout == "original" else 0
    method = method or ("monte-carlo" if layout == "original" else "td")
    target = target or ("moves" if layout == "original" else "score")
    rate = rate or (1.0 if method == "td" else 0.005)
    _run(Trainee(Recipe(layout, method, target, rate, shared_games, seed)), **options)


def _width(_context: click.Context, _option: click.Parameter, width: int) -> int:
    if width % 64:
        raise click.BadParameter(f"{width} is not a multiple of 64.")
    return width


@train.command()
@click.option(
    "--head",
    type=click.Choice(["linear", "deep"]),
    default="linear",
    show_default=True,
    help="One layer from the accumulator to the value, or layers of 8 and 32 neurons as well.",
)
@click.option(
    "--width",
    type=click.IntRange(64, 1024),
    callback=_width,
    default=128,
    metavar="N",
    help="Neurons in the accumulator, a multiple of 64.  [default: 128]",
)
@click.option(
    "--target",
    type=click.Choice(["score", "moves"]),
    default="score",
    show_default=True,
    help="What remains to be predicted.",
)
@click.option(
    "--rate",
    type=click.FloatRange(0, 1, min_open=True),
    callback=_finite,
    default=0.003,
    metavar="X",
    help="The first learning rate, at most 1.  [default: 0.003]",
)
@click.option(
    "--anneal-games",
    type=_COUNT,
    default=_DEFAULT_GAMES,
    metavar="N",
    help="Lower the rate to a hundredth over N games. Make it the length of the training.  "
    f"[default: {_DEFAULT_GAMES:,}]",
)
@click.option(
    "--start-from",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Go on from these weights, of the same head, width and target.  [default: random ones]",
)
@click.option(
    "--workers",
    type=_COUNT,
    metavar="N",
    help="Threads to train on, of which 16 at most are used. They do not change the weights.  "
    "[default: one for each core]",
)
@_run_options
def nnue(
    head: Literal["linear", "deep"],
    width: int,
    target: Literal["score", "moves"],
    rate: float,
    anneal_games: int,
    start_from: Path | None,
    workers: int | None,
    seed: int,
    **options: Any,
) -> None:
    """Train a neural network. Repeat the command to resume it, or to take it further.

    Play the result as afterstate(leaf=nnue(weights="FILE")).
    """
    from builtin_policies.learned.nnue.network import Recipe
    from builtin_policies.learned.nnue.trainee import Trainee

    _run(
        Trainee(Recipe(head, width, target, rate, anneal_games, seed), workers, start_from),
        **options,
    )


@group.command()
@click.argument("weights", type=click.Path(path_type=Path), default=BUNDLED_NNUE)
@click.option(
    "--games",
    type=click.IntRange(1, 1000),
    default=50,
    metavar="N",
    help="Try the boards of N games.  [default: 50]",
)
@_json_option
def inspect(weights: Path, games: int, as_json: bool) -> None:
    """Check that an NNUE plays what it learned, and report on its neurons.

    WEIGHTS is a file from `arena drop7 train nnue`: by default the bundled one. Exits with 1 if
    play differs from the trainer's floats.
    """
    import msgspec

    from builtin_policies.learned.nnue import inspection

    found = inspection.inspect(weights, games)
    click.echo(msgspec.json.encode(found) if as_json else "\n".join(inspection.report(found)))
    click.get_current_context().exit(0 if found.passed else 1)
