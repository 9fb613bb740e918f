import time

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("replay")
@click.argument("run", required=False)
@click.option(
    "--policy",
    "policies",
    multiple=True,
    metavar="POLICY",
    help="Whose game, in any seat. Repeat it to name opponents. [default: the first]",
)
@click.option("--best", is_flag=True, help="Its highest score, which is the default.")
@click.option("--worst", is_flag=True, help="Its lowest score.")
@click.option("--lost", is_flag=True, help="Its worst loss.")
@click.option(
    "--forfeited", is_flag=True, help="Its first forfeit or loss on time, with the cause."
)
@click.option("--seed", metavar="SEED", help="The game on this seed.")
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
@click.option("-o", "--output", metavar="PATH", help="Write it as a page: .html.")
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
    output: str | None,
    as_json: bool,
    **picks: bool,
) -> int:
    """Show a stored game move by move, or reproduce a failure."""
    from rich.console import Console
    from rich.live import Live

    from arena.api.records import replay
    from arena.judging.summary import Failure
    from arena.report import board
    from arena.report.files import refuse_foreign_suffix, to_json
    from arena.report.match import failure_text

    if as_json and move is not None:
        raise click.UsageError("--json gives every move. Leave out --move.")
    given = [name for name, is_given in picks.items() if is_given]
    if given[1:]:
        raise click.UsageError(f"Give --{given[0]} or --{given[1]}, not both.")
    pick = next(iter(given), None)
    refuse_foreign_suffix(output, ["html"])
    stdout = Output()
    game, tiles = replay(
        run, policies, seed, pick=pick, live=live, timeout=timeout, memory=memory, db=db
    )
    if isinstance(game, Failure):
        stdout.write([to_json(game) if as_json else f"{failure_text(game)}\n{game.detail}"])
        return 3
    if output is not None:
        from arena.report.site_pages import replay_page

        arena.write_text(output, [replay_page(game, tiles)])
        click.echo(f"Wrote {output}", err=True)
    if as_json or output is not None:
        stdout.write([to_json(game)] * as_json)
        return 0
    moves = range(len(game.frames))
    if move is not None and moves and not -len(moves) <= move < len(moves):
        raise click.BadParameter(f"this game has moves 0 to {moves[-1]}", param_hint="--move")
    console = Console(file=stdout.stream, soft_wrap=True)
    frames = (
        board.frame_of(game, each, tiles, console.is_terminal)
        for each in (moves if move is None or not moves else [moves[move]])
    )
    console.print(board.title_of(game, tiles))
    if not moves:
        console.print(board.ending_of(game), "This game has no moves to replay.", sep="\n")
    elif console.is_terminal and move is None:
        with Live(console=console, auto_refresh=False) as screen:
            for frame in frames:
                screen.update(frame, refresh=True)
                time.sleep(delay)
    else:
        for frame in frames:
            console.print("", frame, sep="\n")
    return 0
