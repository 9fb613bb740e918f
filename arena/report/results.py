"""What the library returns: typed results that print well, in a terminal or a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Self

import msgspec
from msgspec import Struct

from arena.experiments.study_summary import StudySummary
from arena.experiments.tuning import TuningSummary
from arena.report.document import Block, Line, counted
from arena.report.match import failure_blocks, match_blocks, reused_text
from arena.report.standings import standings_blocks
from arena.report.study import study_blocks
from arena.report.tuning import tuning_blocks
from arena.results.exhibits import Exhibits
from arena.results.standings import Standings
from arena.results.summary import MatchSummary, TournamentSummary


class Printable:
    """Mixed into a struct."""

    __slots__ = ()

    @classmethod
    def _of(cls, summary: Struct, **more: object) -> Self:
        return cls(**msgspec.structs.asdict(summary), **more)

    def _blocks(self) -> Iterable[Block]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return plain

    def __str__(self) -> str:
        from arena.report import terminal

        return terminal.render(self._blocks()).rstrip()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_markdown_(self) -> str:
        from arena.report import markdown

        return markdown.render(self._blocks())


def blocks_of(result: Printable) -> Iterable[Block]:
    return result._blocks()


class MatchResult(MatchSummary, Printable, frozen=True, kw_only=True):
    def _blocks(self) -> Iterable[Block]:
        return match_blocks(self)


class TournamentResult(TournamentSummary, Printable, frozen=True, kw_only=True):
    standings: Standings

    def _blocks(self) -> Iterator[Block]:
        yield from standings_blocks([self.standings])
        if self.reused_games is not None:
            yield Line(f"{counted(self.games, 'game')}{reused_text(self.reused_games)}", "quiet")
        yield from failure_blocks(self.failures)
        if self.verdict == "invalid":
            yield Line(
                "Verdict: INVALID (policies with failures are not ranked; --retry plays them"
                " again)",
                "invalid",
            )


class StudyResult(StudySummary, Printable, frozen=True, kw_only=True):
    def _blocks(self) -> Iterable[Block]:
        return study_blocks(self)


class TuningResult(TuningSummary, Printable, frozen=True, kw_only=True):
    def _blocks(self) -> Iterable[Block]:
        return tuning_blocks(self)


class Leaderboard(Struct, Printable, frozen=True):
    """`exhibits` go with `tables`, one each, but only for an exporter that asks for them."""

    tables: list[Standings]
    exhibits: list[Exhibits] = []
    text: str = ""  # in the format that was asked for
    live: bool = False  # whether its file will be written again, so that a page should reload

    def _blocks(self) -> Iterable[Block]:
        return standings_blocks(self.tables)

    def to_dict(self) -> dict[str, Any]:
        return {"tables": msgspec.json.decode(msgspec.json.encode(self.tables))}
