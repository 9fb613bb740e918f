"""A training run as a command shows it: progress, Ctrl-C and the report."""

import contextlib
import json
import signal
import sys
from collections.abc import Callable, Iterator

import click

from builtin_policies.learned.training import Run


def train_in_console(run: Run, checkpoint_minutes: float, as_json: bool) -> None:
    with _stopping_gently(run), _progress(run) as watch:
        run.train(checkpoint_minutes, watch)
    if run.stop_requested:
        if run.games:
            click.echo(
                f"Saved {run.games:,} games in {run.checkpoint}. "
                "To resume, repeat the command (without --fresh).",
                err=True,
            )
        raise KeyboardInterrupt
    click.echo(json.dumps(run.summary()) if as_json else _report(run))


@contextlib.contextmanager
def _stopping_gently(run: Run) -> Iterator[None]:
    """A first signal lets the game finish and the files be saved. A second does not wait."""

    def request_stop(*_: object) -> None:
        if run.stop_requested:
            raise KeyboardInterrupt
        run.stop_requested = True

    before = {each: signal.signal(each, request_stop) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


@contextlib.contextmanager
def _progress(run: Run) -> Iterator[Callable[[], None]]:
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Starting", total=1)

        def watch() -> None:
            curve = run.curve()
            text = f"{run.games:,} games"
            if curve:
                text += f", lately scoring {curve[-1]['mean_score']:,.0f}"
            progress.update(task, completed=run.fraction_done(), description=text)

        yield watch


def _report(run: Run) -> str:
    lines = [f"{'games':>12}{'moves':>16}{'mean score':>13}{'mean moves':>13}"]
    lines += [
        "{games:12,}{moves:16,}{mean_score:13,.0f}{mean_moves:13,.1f}".format(**point)
        for point in run.curve()
    ]
    lines.append("")
    if run.resumed_games == run.games:
        lines.append("The checkpoint had already reached the limit. Raise it, or use --fresh.")
    elif run.resumed_games:
        lines.append(f"Resumed after {run.resumed_games:,} games.")
    lines.append(f"{run.games:,} games in {run.cpu_seconds / 60:,.1f} CPU minutes.")
    lines.append(f"Weights: {click.format_filename(run.path)}")
    return "\n".join(lines)
