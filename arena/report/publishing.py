"""Writes leaderboards to files: once, or again and again while a tournament plays."""

from __future__ import annotations

import dataclasses
import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.design.loader import Loader
from arena.design.runs import Run
from arena.errors import InputError
from arena.events import Notice
from arena.judging.leaderboard import View, can_be_rated, rank_runs
from arena.play.games import ADJUSTED
from arena.play.live_games import build_here
from arena.plugin.members import ExporterMembers, read_members
from arena.plugin.names import fold
from arena.report.exhibits import SHOWN_TABLES, exhibits_of
from arena.report.files import SUFFIXES, refuse_foreign_suffix
from arena.report.results import Leaderboard
from arena.textfile import PathLike, write_text

SITE_MARK = '<meta name="generator" content="Arena site">'  # as base.html writes it
_SHORTEST_PAUSE = 3.0
_PAUSE_FOR_EACH_SECOND = 10  # so that writing takes at most a tenth of a run's time


class Publisher:
    """`format` is an exporter's spec; without it, the suffix of `output` decides."""

    def __init__(
        self, loader: Loader, format: str | None, output: PathLike | None, view: View
    ) -> None:
        self._loader, self._output, self._view = loader, output, view
        self._recipe = loader.resolver.resolve("exporter", format or _format(loader, output))
        self._exporter = build_here(self._recipe).component
        self._due = 0.0
        require_folder(output)

    def publish(self, runs: Sequence[Run], live: bool = False) -> Leaderboard:
        members = read_members(ExporterMembers, self._exporter)
        board = board_of(self._loader, self._rankable(runs), self._view, members.exhibits)
        board = replace(board, live=live)
        if callable(members.files) and _is_folder(self._output):
            _write_folder(Path(self._output or ""), self._exported(members.files, board, Mapping))
            return board
        text = self._exported(self._exporter, board, str)
        if self._output is not None:
            write_text(self._output, [text])
        return replace(board, text=text)

    def _rankable(self, runs: Sequence[Run]) -> Sequence[Run]:
        by = fold(self._view.by or "elo")
        if by != "elo" and all(can_be_rated(it.design) and not it.design.pooled for it in runs):
            raise InputError("Games that are won, drawn or lost are ranked by Elo. Leave out --by.")
        adjusted = [run for run in runs if run.part.luck_model]
        if ADJUSTED in by and 0 < len(adjusted) < len(runs):
            self._loader.emit(Notice(f"Runs that have no {ADJUSTED} are left out."))
            return adjusted
        return runs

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


def board_of(loader: Loader, runs: Sequence[Run], view: View, exhibits: bool) -> Leaderboard:
    with loader.store.reading():
        tables = rank_runs(runs, loader.resolver, dataclasses.replace(view, all_metrics=exhibits))
        drawn = [
            exhibits_of(loader, outcomes, table, drawn=place >= len(tables) - SHOWN_TABLES)
            for place, (table, outcomes) in enumerate(tables * exhibits)
        ]
    return Leaderboard([table for table, _ in tables], drawn)


def _is_folder(output: PathLike | None) -> bool:
    return output is not None and (os.fspath(output).endswith("/") or Path(output).is_dir())


def _write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """A site's pages that it no longer has are removed. They are known by their own text."""
    try:
        folder.mkdir(exist_ok=True)
        for name, text in files.items():
            write_text(folder / Path(name).name, [text])
        for page in folder.glob("*.html") if "index.html" in files else ():
            if (
                page.name not in files
                and page.is_file()
                and SITE_MARK.encode() in page.read_bytes()
            ):
                page.unlink()
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Name another.") from None


def require_folder(output: PathLike | None) -> None:
    if output is not None and not Path(output).absolute().parent.is_dir():
        raise InputError(f"Cannot write {output}: its folder does not exist. Create it first.")


def _format(loader: Loader, output: PathLike | None) -> str:
    if _is_folder(output):
        return "html"
    suffix = Path(os.fspath(output or "")).suffix[1:].lower()
    formats = [each.name for each in loader.registry.components("exporter")]
    refuse_foreign_suffix(output, formats)
    return suffix if suffix in formats else SUFFIXES.get(suffix, "table")
