import click


@click.command("uninstall")
@click.argument("names", metavar="PLUGIN...", nargs=-1, required=True)
@click.option("-y", "--yes", is_flag=True, hidden=True, expose_value=False)  # a habit from pip
def command(names: tuple[str, ...]) -> None:
    """Remove plugins, by their own names or their distributions'. Their games stay in the store."""
    from arena.api.plugins import uninstall

    click.echo(f"Removed {', '.join(uninstall(names))}")
