import time

import click

from arena.cli import options
from arena.cli.output import Output


@click.command("replay")
@click.argument("run", required=False)
@click.option(
    "--policy",
    "policies",
    multiple=True,
    help="Whose game; repeat it for each further seat. [default: the first]",
)
@click.option("--seed", metavar="SEED", help="Which game. [default: the best]")
@click.option(
    "--move", type=int, metavar="N", help="Show only the board after this move; -1 is the last."
)
@click.option(
    "--delay",
    type=click.FloatRange(0, 60),
    default=0.3,
    show_default=True,
    metavar="SECONDS",
    help="Between moves, on a terminal.",
)
@click.option(
    "--live", is_flag=True, help="Have the policies play the game again. Nothing is stored."
)
@options.of("replay")
@options.db
@options.json
def command(
    run: str | None,
    policies: tuple[str, ...],
    seed: str | None,
    move: int | None,
    delay: float,
    live: bool,
    timeout: float | None,
    memory: int | None,
    db: str | None,
    as_json: bool,
) -> int:
    """Show a stored game move by move, or reproduce a failure."""
    from rich.console import Console
    from rich.live import Live

    from arena.api.records import replay
    from arena.judging.summary import Failure
    from arena.report import board
    from arena.report.files import to_json
    from arena.report.match import failure_text

    if as_json and move is not None:
        raise click.UsageError("--json gives every move. Leave out --move.")
    stdout = Output()
    game, tiles = replay(run, policies, seed, live=live, timeout=timeout, memory=memory, db=db)
    if isinstance(game, Failure):
        stdout.write([to_json(game) if as_json else f"{failure_text(game)}\n{game.detail}"])
        return 3
    if as_json:
        stdout.write([to_json(game)])
        return 0
    moves = range(len(game.frames))
    if move is not None and not -len(moves) <= move < len(moves):
        raise click.BadParameter(f"this game has moves 0 to {moves[-1]}", param_hint="--move")
    console = Console(file=stdout.stream, soft_wrap=True)
    frames = (
        board.frame_of(game, each, tiles, console.is_terminal)
        for each in (moves if move is None else [moves[move]])
    )
    console.print(board.title_of(game))
    if console.is_terminal and move is None:
        with Live(console=console, auto_refresh=False) as screen:
            for frame in frames:
                screen.update(frame, refresh=True)
                time.sleep(delay)
    else:
        for frame in frames:
            console.print("", frame, sep="\n")
    return 0
