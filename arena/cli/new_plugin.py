import shlex
from pathlib import Path
from typing import Literal

import click


@click.command("new-plugin")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--kind",
    type=click.Choice(["policy", "game"]),
    default="policy",
    show_default=True,
    help="A Drop7 policy, or a two-seat game with a simulator and a drawing.",
)
def command(folder: Path, kind: Literal["policy", "game"]) -> None:
    """Write a small working plugin: a policy or a game, an evaluator, tests and a README."""
    from arena.api.scaffold import new_plugin

    name = new_plugin(folder, kind)
    sides = f"'alphabeta(depth=2, leaf={name}_leaf)' random" if kind == "game" else f"{name} lowest"
    click.echo(
        f"Wrote {folder}, with the {kind} {name} and the evaluator {name}_leaf. Next:\n"
        f"  arena install -e {shlex.quote(str(folder))}\n"
        f"  arena check {name}\n"
        f"  arena match {sides}"
    )
