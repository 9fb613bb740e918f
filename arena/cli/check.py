from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.output import Output


@click.command("check")
@click.argument("spec", required=False)
@options.of("check")
@options.kind("policy", "evaluator", "game", "objective")
@options.json
def command(as_json: bool, **arguments: Any) -> int:
    """Test a component against its contract.

    Takes a policy, evaluator, game or objective. Exits with 1 if a check fails.
    """
    stdout = Output()
    result = arena.check(**arguments)
    stdout.report(result, as_json)
    return 0 if result.passed else 1
