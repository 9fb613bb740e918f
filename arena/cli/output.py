"""A command's own output, kept apart from whatever plugins print."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.report.results import Printable

_STATUSES = {"fail": 1, "invalid": 3, "inconclusive": 4}


class Output:
    """Takes stdout for itself. From then on, all else that the process prints goes to stderr."""

    def __init__(self) -> None:
        sys.stdout.flush()
        self.stream = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="")
        os.dup2(2, 1)

    def write(self, chunks: Iterable[str]) -> None:
        try:
            self.stream.writelines(chunks)
            self.stream.flush()
        except BrokenPipeError:  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.stream.fileno())

    def report(self, result: Printable, as_json: bool = False) -> int:
        """Returns the exit status of the result's verdict, if it has one."""
        from arena.report import files, terminal
        from arena.report.results import blocks_of

        if as_json:
            text = files.to_json(result.to_dict())
        elif self.stream.isatty():
            width = os.get_terminal_size(self.stream.fileno()).columns
            text = terminal.render(blocks_of(result), width, colour="NO_COLOR" not in os.environ)
        else:
            text = terminal.render(blocks_of(result))
        self.write([text])
        return _STATUSES.get(getattr(result, "verdict", ""), 0)
