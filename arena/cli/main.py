"""The `arena` command: gathers the subcommands, and turns errors into exit statuses."""

from __future__ import annotations

import atexit
import contextlib
import errno
import gc
import os
import shlex
import signal
import sys
import traceback
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from importlib.metadata import version
from typing import Any, NoReturn

import click

from arena.cli.output import outlast_readers
from arena.errors import InputError, Interrupted, suggest
from arena.plugin.registry import Registry

_GROUPS = {
    "Play": ("match", "tournament", "study", "ladder", "tune", "history", "bisect"),
    "Share": ("serve", "submit", "queue"),
    "Read results": ("show", "leaderboard", "replay", "runs", "export", "verify"),
    "Exchange": ("import", "bundle"),
    "Prepare": ("check", "freeze", "plan", "cohorts", "sprt", "new-bot"),
    "Extend": ("list", "plugins", "install", "uninstall", "new-plugin"),
}
COMMANDS = tuple(name for names in _GROUPS.values() for name in names)
BAD_INPUT, BUG, INTERRUPTED = 2, 70, 130


class _Arena(click.Group):
    """Loads plugins only when their commands are wanted."""

    @cached_property
    def _added(self) -> dict[str, list[tuple[str, click.Command]]]:
        added: dict[str, list[tuple[str, click.Command]]] = {}
        for plugin in Registry().plugins:
            for command in plugin.commands:
                added.setdefault(command.name, []).append((str(plugin), command))
        return added

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS, *sorted(self._added.keys() - COMMANDS)]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        added = self.list_commands(ctx)[len(COMMANDS) :]
        longest = max(map(len, self.list_commands(ctx)))
        for title, names in (_GROUPS | {"From plugins": added}).items():
            commands = {name: self.get_command(ctx, name) for name in names}
            rows = [
                (name.ljust(longest), each.get_short_help_str(formatter.width - longest - 4))
                for name, each in commands.items()
                if each and not each.hidden
            ]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = import_module(
                f"arena.cli.{cmd_name.replace('-', '_')}"
            ).command
            return command
        if cmd_name in self._added:
            return _merge(cmd_name, self._added[cmd_name])
        raise click.UsageError(
            f"No such command {cmd_name!r}. {suggest(cmd_name, self.list_commands(ctx))}", ctx
        )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _warn_of_repeats(command, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as interrupt:  # click would report only "Aborted!"
            _interrupted(isinstance(interrupt, Interrupted), interrupt.args)
        except click.NoSuchOption as error:
            raise _with_the_nearest(error) from None


def _with_the_nearest(error: click.NoSuchOption) -> click.UsageError:
    from arena.design.request import meaningless

    if (ctx := error.ctx) is None:
        return error
    flags = [flag for each in ctx.command.params for flag in each.opts if flag.startswith("--")]
    command = ctx.command_path.partition(" ")[2].removeprefix("submit ")
    return click.UsageError(
        meaningless(error.option_name, command, as_flag=True, others=flags), ctx
    )


def _warn_of_repeats(command: click.Command, words: list[str]) -> None:
    """Click keeps the last value of an option that is given twice, and says nothing."""
    context = click.Context(command, resilient_parsing=True)
    _, rest, given = command.make_parser(context).parse_args(list(words))
    for option, count in Counter(given).items():
        if (
            count > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            click.echo(
                f"Warning: {option.opts[-1]} is given {count} times. The last counts.", err=True
            )
    if isinstance(command, click.Group) and rest and (inner := command.commands.get(rest[0])):
        _warn_of_repeats(inner, rest[1:])


def _merge(name: str, claims: list[tuple[str, click.Command]]) -> click.Command:
    """Plugins may add to one another's groups. Any other clash is an error, when it is used."""
    if len(claims) == 1:
        return claims[0][1]
    groups = [(plugin, command) for plugin, command in claims if isinstance(command, click.Group)]
    if len(groups) < len(claims):

        def refuse() -> None:
            plugins = " and ".join(plugin for plugin, _ in claims)
            raise InputError(
                f"The command {name!r} is claimed by {plugins}. Remove one with `arena uninstall`."
            )

        settings = {"ignore_unknown_options": True, "allow_extra_args": True}
        return click.Command(name, settings, refuse, help="Claimed by two plugins.")
    inner: dict[str, list[tuple[str, click.Command]]] = {}
    for plugin, group in groups:
        for key, command in group.commands.items():
            inner.setdefault(key, []).append((plugin, command))
    help_text = next((group.help for _, group in groups if group.help), None)
    return click.Group(
        name, {key: _merge(key, each) for key, each in inner.items()}, help=help_text
    )


def _show_version(ctx: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked:
        from arena.plugin import budget

        build = "interpreted" if str(budget.__file__).endswith(".py") else "compiled"
        click.echo(f"arena {version('probe-arena')} ({build})")
        ctx.exit()


@click.group(
    cls=_Arena, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and the build.",
)
def arena() -> None:
    """Is the new policy really better than the old one?

    Try: arena match fair_d2 fair_d1
    """


def main() -> NoReturn:
    heard = []

    def interrupt(number: int, frame: object) -> NoReturn:
        heard.append(number)
        raise KeyboardInterrupt

    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, interrupt)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, interrupt)
    outlast_readers()
    # NumPy would start a thread for each core, which would spin there while the workers load.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading libraries makes many objects and no garbage, and so does ending.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        sys.exit(arena.main(prog_name="arena", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(BAD_INPUT)
    except InputError as error:
        _fail(str(error))
    except (KeyboardInterrupt, click.Abort):
        _interrupted(registered=False)
    except Exception as error:
        if heard:  # An extension that is being imported may turn it into another error.
            _interrupted(registered=False)
        if isinstance(error, OSError) and error.errno in (
            errno.ENOSPC,
            errno.EDQUOT,
            errno.EACCES,
            errno.EROFS,
            errno.EFBIG,
        ):
            _fail(f"{error}. Finished games are kept: put that right, and repeat the command.")
        traceback.print_exc()
        click.echo(
            "This is a bug in Arena or in a plugin. Please report it with the text above.", err=True
        )
        sys.exit(BUG)


def _fail(message: str) -> NoReturn:
    with contextlib.suppress(OSError):
        click.echo(f"Error: {message}".encode(errors="backslashreplace").decode(), err=True)
    sys.exit(BAD_INPUT)


def _interrupted(registered: bool, flags: Sequence[str] = ()) -> NoReturn:
    advice = ""
    if registered:
        # Without --fresh, the command resumes the attempt that this one began.
        words = [word for word in sys.argv[1:] if word != "--fresh"]
        again = shlex.join(
            ["arena", words[0], *flags, *words[1:]] if "--" in words else ["arena", *words, *flags]
        )
        advice = f" Finished games are kept. To resume, run:\n  {again}"
    click.echo(f"\nInterrupted.{advice}", err=True)
    sys.exit(INTERRUPTED)
