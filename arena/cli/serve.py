import contextlib
from typing import Any

import click

from arena.cli import options
from arena.cli.output import Output
from arena.design.request import Request
from arena.serve.settings import DEFAULT_PORT, is_loopback


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    metavar="N",
    help="0 takes any that is free.",
)
@click.option(
    "--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Listen on this."
)
@click.option("--url", metavar="URL", help="The address at which a proxy offers this server.")
@click.option(
    "--public",
    is_flag=True,
    help="Let anybody read results, without logs, sources, or the seeds of unfinished runs.",
)
@options.of("serve")
def command(port: int, host: str, url: str | None, public: bool, **arguments: Any) -> None:
    """Play the store's queue, and serve its pages.

    Prints its address, with the token that every request needs: ARENA_TOKEN, or else a new one.
    """
    from arena.serve.server import serve

    stdout = Output()

    def announce(address: str) -> None:
        stdout.write([f"{address}\n"])
        if not is_loopback(host) and not (url or "").startswith("https:"):
            text = "the token crosses the network in the clear. Put a TLS proxy in front."
            click.echo(f"Warning: {text}", err=True)

    with contextlib.suppress(KeyboardInterrupt):
        request = Request.of("serve", **arguments)
        serve(request, announce, host=host, port=port, url=url, public=public)
    click.echo("Stopped. Finished games are kept, and the next server carries on.", err=True)
