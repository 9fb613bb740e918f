import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("show")
@click.argument("run", required=False)
@click.option(
    "--format",
    type=click.Choice(["table", "md", "json", "html"]),
    help="[default: by the suffix of -o]",
)
@options.output
@options.db
@options.server
@options.json
def command(
    run: str | None,
    format: str | None,
    output: str | None,
    db: str | None,
    server: str | None,
    as_json: bool,
) -> None:
    """Print the report of a run, or write it as a page.

    RUN is the start of its hash, or `latest`, which is the default.
    """
    from arena.api.opening import open_loader
    from arena.report.single_run import format_of, report_text

    chosen, stdout = format_of(output, format), Output()
    is_plain = as_json or (output is None and format in (None, "table"))
    if remote := options.remote(server, db):
        if output or not is_plain:
            raise arena.InputError(f"A server has its own page: {remote.page_of(run or 'latest')}")
        stdout.write([remote.report(run or "latest", as_json)])
        return
    result = arena.show(run, db=db)
    if output is not None or not is_plain:
        with open_loader(db) as loader:
            text = report_text(loader, result, chosen)
        if output is None:
            stdout.write([text])
        else:
            arena.write_text(output, [text])
            click.echo(f"Wrote {output}", err=True)
    if is_plain:
        stdout.report(result, as_json)
