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
@click.option("--generations", type=int, default=12, show_default=True)
@click.option(
    "--population", type=int, default=24, show_default=True, help="Candidates a generation."
)
@click.option("--games", type=int, default=64, show_default=True, help="Seeds a generation.")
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

    Uses the cross-entropy method on tune seeds. Exits with 1 if a constraint does not hold.
    """
    return Output().report(arena.tune(**arguments), as_json)
