import shlex
from pathlib import Path

import click


@click.command("new-plugin")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Write a small working plugin: a policy, an evaluator, a test and a README."""
    from arena.api.scaffold import new_plugin

    name = new_plugin(folder)
    click.echo(
        f"Wrote {folder}, with the policy {name} and the evaluator {name}_leaf. Next:\n"
        f"  arena install -e {shlex.quote(str(folder))}\n"
        f"  arena check {name}\n"
        f"  arena match {name} lowest"
    )
