import click

from arena.cli import options
from arena.cli.output import Output


@click.command("list")
@click.argument("topic", metavar="[KIND|NAME]", required=False)
@options.db
@options.json
def command(topic: str | None, db: str | None, as_json: bool) -> None:
    """List games, policies and other components, or explain one.

    A kind is games, policies, evaluators, objectives or exporters. A name gives that component's
    parameters and its whole help.
    """
    from arena.api.catalogue import components

    Output().report(components(topic, db=db), as_json)
