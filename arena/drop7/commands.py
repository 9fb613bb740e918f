"""The `arena drop7` commands."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, TextIO

import click

import arena
from arena.drop7 import bench, d7p
from arena.drop7.lowlevel.leaf import as_leaf
from arena.drop7.position import Position

_db_option = click.option(
    "--db", type=click.Path(path_type=Path), help="The store that holds frozen names."
)
_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


@click.group("drop7")
def group() -> None:
    """Tools for Drop7."""


@contextlib.contextmanager
def _private_stdout() -> Iterator[TextIO]:
    """Our output. Whatever a component prints meanwhile, from Python or C, goes to stderr."""
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace") as output:
        os.dup2(2, 1)
        with contextlib.redirect_stdout(sys.stderr):
            # Never restored: a library may hold prints in a buffer until the process ends.
            yield output


@contextlib.contextmanager
def _loaded(kind: Literal["policy", "evaluator"], spec: str, db: Path | None) -> Iterator[Any]:
    component = arena.load(kind, spec, db=db)
    try:
        if (game := getattr(component, "game", None)) not in (None, "drop7"):
            raise arena.InputError(f"{spec} is for the game {game}. Name a Drop7 {kind}.")
        yield component
    finally:
        if close := getattr(component, "close", None):
            close()


@group.command("eval")
@click.argument("evaluator")
@click.option("--board", required=True, metavar="DIGITS", help="49 digits, top row first.")
@click.option("--next", "disc", required=True, type=int, metavar="N", help="The disc, 1 to 7.")
@click.option("--rise", required=True, type=int, metavar="M", help="Drops until a rise, 1 to 5.")
@_db_option
@_json_option
def evaluate(
    evaluator: str, board: str, disc: int, rise: int, db: Path | None, as_json: bool
) -> None:
    """Show an evaluator's value of one position, and its features if it has any."""
    position = Position(board, disc, rise)
    with _private_stdout() as output, _loaded("evaluator", evaluator, db) as component:
        try:
            value = as_leaf(component).value(position)
            named = component.features(position) if hasattr(component, "features") else {}
            features = {str(name): float(number) for name, number in named.items()}
            document = json.dumps({"value": value, "features": features}, allow_nan=False)
        except Exception as error:
            raise arena.InputError(
                f"{evaluator} failed on this position: {type(error).__name__}: {error}"
            ) from error
        if as_json:
            print(document, file=output)
            return
        print(position, end="\n\n", file=output)
        rows = [*features.items(), ("value", value)]
        width = max(len(name) for name, _ in rows)
        for name, number in rows:
            print(f"{name:{width}}  {number:,.10g}", file=output)


@group.command("bench")
@_json_option
def benchmark(as_json: bool) -> None:
    """Measure the engine, the fair leaf and the search on one core."""
    rates = bench.rates()
    if as_json:
        click.echo(json.dumps(rates))
        return
    for key, rate in rates.items():
        name = key.removesuffix("_per_second").replace("_decisions", " decisions")
        click.echo(f"{name:18}{rate:14,.0f} a second{1e6 / rate:12,.3f} µs each")


@group.command()
@click.argument("policy")
@_db_option
def serve(policy: str, db: Path | None) -> None:
    """Play a policy over D7P, on standard input and output."""
    with (
        contextlib.suppress(BrokenPipeError),  # the harness has gone
        _private_stdout() as output,
        _loaded("policy", policy, db) as component,
    ):
        if getattr(component, "reads_hidden", False):
            raise arena.InputError(
                f"{policy} reads hidden state, which D7P cannot carry. Play it in `arena match`."
            )
        lines = (line.decode(errors="replace") for line in sys.stdin.buffer)
        for reply in d7p.replies(component, policy, lines):
            print(reply, file=output, flush=True)
