import click

from arena.cli import options
from arena.cli.output import Output


@click.command("plugins")
@options.json
def command(as_json: bool) -> None:
    """List the installed plugins, and any that fail to load."""
    from arena.api.plugins import plugins

    Output().report(plugins(), as_json)
