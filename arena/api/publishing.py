"""Writes leaderboards to files: once, or again and again while a tournament plays."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.errors import InputError
from arena.plugin.members import ExporterMembers, read_members
from arena.report.files import SUFFIXES, refuse_foreign_suffix
from arena.report.results import Leaderboard
from arena.results.leaderboard import View, rank_runs
from arena.running.comparisons import Comparison
from arena.running.runs import Run
from arena.running.workspace import PathLike, Workspace
from arena.textfile import write_text

_SHORTEST_PAUSE = 3.0
_PAUSE_FOR_EACH_SECOND = 10  # so that writing takes at most a tenth of a run's time


class Publisher:
    """`format` is an exporter's spec; without it, the suffix of `output` decides."""

    def __init__(
        self, workspace: Workspace, format: str | None, output: PathLike | None, view: View
    ) -> None:
        self._workspace, self._output, self._view = workspace, output, view
        self._recipe = workspace.resolver.resolve("exporter", format or _format(workspace, output))
        self._exporter = workspace.build(self._recipe).component
        self._due = 0.0
        require_folder(output)

    def publish(self, runs: Sequence[Run | Comparison], live: bool = False) -> Leaderboard:
        members = read_members(ExporterMembers, self._exporter)
        with self._workspace.store.reading():
            tables = rank_runs(self._workspace, runs, self._view, members.exhibits)
        board = Leaderboard([it for it, _ in tables], [it for _, it in tables if it], live=live)
        output = os.fspath(self._output or "")
        if callable(members.files) and (output.endswith("/") or (output and Path(output).is_dir())):
            files = self._exported(members.files, board, Mapping)
            Path(output).mkdir(exist_ok=True)
            for name, text in files.items():
                write_text(Path(output, Path(name).name), [text])
            return board
        text = self._exported(self._exporter, board, str)
        if self._output is not None:
            write_text(self._output, [text])
        return replace(board, text=text)

    def _exported(
        self, export: Callable[[Leaderboard], Any], board: Leaderboard, kind: type
    ) -> Any:
        try:
            if not isinstance(result := export(board), kind):
                raise TypeError(f"it returned {type(result).__name__}, not text")
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"The exporter {self._recipe.name} failed, and nothing was written: {error!r}"
            ) from error
        return result

    def now_and_then(self, run: Run) -> None:
        """For a run in play."""
        if (started := time.monotonic()) >= self._due:
            self.publish([run], live=True)
            seconds = time.monotonic() - started
            self._due = started + max(_SHORTEST_PAUSE, _PAUSE_FOR_EACH_SECOND * seconds)


def require_folder(output: PathLike | None) -> None:
    if output is not None and not Path(output).absolute().parent.is_dir():
        raise InputError(f"Cannot write {output}: its folder does not exist. Create it first.")


def _format(workspace: Workspace, output: PathLike | None) -> str:
    suffix = Path(os.fspath(output or "")).suffix[1:].lower()
    formats = [each.name for each in workspace.registry.components("exporter")]
    refuse_foreign_suffix(output, formats)
    return suffix if suffix in formats else SUFFIXES.get(suffix, "table")
