from __future__ import annotations

import getpass
import os
from importlib import import_module
from typing import Any

import click

from arena.cli import options
from arena.cli.output import Output, status_of
from arena.design.request import SUBJECTS, declared_for

_OWN = options.together(
    click.option("--priority", type=int, metavar="N", help="Higher goes first. [default: 0]"),
    click.option("--wait", is_flag=True, help="Wait for the report, and exit by its verdict."),
    click.option("--owner", metavar="NAME", help="[default: $ARENA_OWNER, or your login]"),
    options.server,
)


@click.group("submit")
@_OWN
@options.db
@options.json
def command(**arguments: Any) -> None:
    """Check a run, and queue it for `arena serve`.

    COMMAND is any that makes a run, with its own arguments. Prints the run's name.
    """


def _queued(name: str, direct: click.Command) -> click.Command:
    """The command of this name, but for the queue. Submit's options may follow it too."""

    @click.command(direct.name, params=list(direct.params), help=direct.get_short_help_str(100))
    @_OWN
    @click.pass_context
    def queued(context: click.Context, /, **arguments: Any) -> int:
        while context.command is not command and context.parent:
            context = context.parent
        given = {
            key: it for key, it in context.params.items() if it is not None and it is not False
        }
        return _submit(name, direct, arguments | given)

    return queued


def _submit(name: str, direct: click.Command, arguments: dict[str, Any]) -> int:
    from arena.api.submissions import Submission
    from arena.report.document import visible
    from arena.report.files import to_json
    from arena.serve.client import RemoteQueue, queue_at, wait_for

    stdout, queue = Output(), queue_at(arguments["server"], arguments.pop("db"))
    typed = (arguments[it.name or ""] for it in direct.params if isinstance(it, click.Argument))
    submitted = queue.submit(
        Submission(
            command=name,
            subjects=[word for it in typed for word in ([it] if isinstance(it, str) else it)],
            options={
                each.keyword: arguments[each.keyword]
                for each in declared_for(name)
                if arguments.get(each.keyword, each.default) != each.default
            },
            priority=arguments["priority"],
            owner=arguments["owner"] or os.environ.get("ARENA_OWNER") or _login(),
        )
    )
    for note in submitted.notes:
        click.echo("\n".join(map(visible, note.splitlines())), err=True)
    run, as_json = submitted.run, arguments["as_json"]
    if isinstance(queue, RemoteQueue):
        click.echo(f"Its page: {queue.page_of(run)}", err=True)
    if not arguments["wait"]:
        stdout.write([to_json({"run": run}) if as_json else f"{run}\n"])
        return 0
    click.echo(f"Waiting for run {run}. Ctrl-C leaves it in the queue.", err=True)
    line = wait_for(queue, run)
    stdout.write([queue.report(run, as_json)])
    return status_of(line.verdict)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # as in a container, whose user has no name
        return ""


def _add_commands() -> None:
    for name in SUBJECTS:
        first, _, inner = name.partition(" ")
        direct = import_module(f"arena.cli.{first}").command
        if inner:
            queued = _queued(name, direct.commands[inner])
            command.add_command(click.Group(first, [queued], help=queued.help))
        else:
            command.add_command(_queued(name, direct))


_add_commands()
