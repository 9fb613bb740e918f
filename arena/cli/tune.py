from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("tune")
@click.argument("spec")
@click.option(
    "--vary",
    multiple=True,
    metavar="PATH[=LOW:HIGH]",
    help=(
        "A parameter, such as leaf.roughness=-200:0 or 'leaf.*'. Repeatable. [default: all that are"
        " not integers]"
    ),
)
@click.option(
    "--objective",
    default="mean",
    show_default=True,
    metavar="EXPR",
    help="What to maximise: arithmetic on objectives.",
)
@click.option(
    "--constraint",
    "constraints",
    multiple=True,
    metavar="EXPR",
    help="A condition to hold, such as 'cvar(moves) >= 40'. Repeatable.",
)
@click.option(
    "--method",
    type=click.Choice(["cem", "spsa"]),
    default="cem",
    show_default=True,
    help="The cross-entropy method; or SPSA, for many numbers and noisy games.",
)
@click.option("--generations", type=int, help="[default: 12; for spsa, 100]")
@click.option("--population", type=int, help="Candidates a generation. [default: 24; for spsa, 8]")
@click.option("--games", type=int, help="Seeds a generation. [default: 64; for spsa, 8]")
@click.option("--name", help="Freeze the result under this name. [default: tuned_HASH]")
@options.game
@options.field
@options.score_range
@click.option(
    "--cohort",
    default="tune",
    show_default=True,
    metavar="NAME",
    help="A cohort whose role is tune.",
)
@options.max_moves
@options.budget
@options.luck
@options.execution
def command(as_json: bool, **arguments: Any) -> int:
    """Tune a spec's numbers, and freeze the result.

    Plays on tune seeds. Exits with 1 if a constraint does not hold.
    """
    return Output().report(arena.tune(**arguments), as_json)
