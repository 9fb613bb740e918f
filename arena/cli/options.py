"""Flags, from the one declaration of each option; and those that are only about printing."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, get_args, get_origin

import click

from arena.design.request import DECLARED, Declared, Options, declared_for

Function = TypeVar("Function", bound=Callable[..., Any])


def together(*decorators: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def apply(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


if TYPE_CHECKING:
    from arena.serve.client import RemoteQueue


class Numbers(click.ParamType[tuple[Any, ...]]):
    """Comma-separated numbers, in one of the allowed counts."""

    name = "numbers"

    def __init__(
        self, parse: Callable[[str], object], counts: tuple[int, ...], example: str
    ) -> None:
        self._parse, self._counts, self._example = parse, counts, example

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[Any, ...]:
        try:
            numbers = tuple(map(self._parse, value.strip("[] ").split(",")))
        except ValueError:
            numbers = ()
        if len(numbers) not in self._counts:
            counts = " or ".join(map(str, self._counts))
            self.fail(
                f"{value!r} is not {counts} numbers with commas between, such as {self._example}",
                param,
                ctx,
            )
        return numbers


BOUNDS = Numbers(float, (2,), "0,5")

json = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object and nothing else."
)
server = click.option(
    "--server",
    metavar="URL",
    help="Use this server, with the token in $ARENA_TOKEN. [default: $ARENA_SERVER]",
)
output = click.option("-o", "--output", metavar="PATH", help="Write to this file.")


def remote(address: str | None, db: str | None) -> RemoteQueue | None:
    """The server that a command is to read, if any. Its client is slow to load."""
    if not (address or os.environ.get("ARENA_SERVER")):
        return None
    from arena.serve.client import server_to_read

    return server_to_read(address, db)


def _option(declared: Declared) -> Callable[[Any], Any]:
    """The first type that a file may write is the one that a flag takes."""
    option, first = declared.option, next(iter(get_args(declared.type)), declared.type)
    kind: Any = first if first in (int, float) else BOUNDS if get_origin(first) is tuple else str
    short = ["-o"] * (declared.flag == "--output")
    typed = (
        {"is_flag": True}
        if first is bool
        else {"type": click.Choice(option.choices) if option.choices else kind}
    )
    return click.option(
        *short,
        # A switch with no default can be turned either way.
        f"{declared.flag}/--no-{declared.flag[2:]}"
        if declared.type == bool | None
        else declared.flag,
        declared.keyword,
        multiple=declared.default == (),
        default=declared.default,
        metavar=option.metavar,
        help=option.help,
        **typed,
    )


def of(command: str) -> Callable[[Function], Function]:
    """Those that are declared for it: its very own first."""
    ordered = sorted(declared_for(command), key=lambda each: each.name in Options.__struct_fields__)
    return together(*map(_option, ordered))


db = next(_option(each) for each in DECLARED if each.name == "db")


def kind(*kinds: str) -> Callable[[Function], Function]:
    return click.option(
        "--kind",
        type=click.Choice(kinds),
        help="What the spec is, where it could be either, as a Python function can.",
    )
