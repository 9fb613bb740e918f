from __future__ import annotations

from typing import Any

import click

from arena.cli import options
from arena.cli.output import Output

_WHERE = options.together(options.server, options.db, options.json)


@click.group("queue", invoke_without_command=True)
@_WHERE
@click.pass_context
def command(context: click.Context, server: str | None, db: str | None, as_json: bool) -> None:
    """Show the queue, or steer a run in it."""
    if context.invoked_subcommand is None:
        from arena.serve.client import queue_at

        Output().report(queue_at(server, db).list(), as_json)


@command.command()
@click.argument("run")
@_WHERE
def pause(**arguments: Any) -> None:
    """Stop playing a run, and keep its place."""
    _steer("pause", **arguments)


@command.command()
@click.argument("run")
@_WHERE
def resume(**arguments: Any) -> None:
    """Carry on with a run that is paused, cancelled or failed."""
    _steer("resume", **arguments)


@command.command()
@click.argument("run")
@_WHERE
def cancel(**arguments: Any) -> None:
    """Take a run out of the queue. Its finished games are kept."""
    _steer("cancel", **arguments)


@command.command(context_settings={"ignore_unknown_options": True})  # such as -1
@click.argument("run")
@click.argument("priority", metavar="N", type=int)
@_WHERE
def priority(**arguments: Any) -> None:
    """Set a run's priority. Higher goes first, and equals share the workers."""
    _steer("priority", **arguments)


def _steer(action: str, run: str, priority: int | None = None, **where: Any) -> None:
    from arena.report.files import to_json
    from arena.serve.client import queue_at

    group = click.get_current_context().parent
    where = {key: it or (group and group.params[key]) for key, it in where.items()}
    stdout, line = Output(), queue_at(where["server"], where["db"]).steer(run, action, priority)
    text = f"Run {line.run} is {line.state}, at priority {line.priority}.\n"
    stdout.write([to_json(line) if where["as_json"] else text])
