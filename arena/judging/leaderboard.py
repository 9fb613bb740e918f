"""Ranks runs, in one table for each setting."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Sequence

from arena.design.finding import sides_named
from arena.design.model import Design
from arena.design.runs import Run
from arena.errors import InputError
from arena.gates.expressions import Measure
from arena.gates.syntax import parse_objective
from arena.judging.anchor import with_anchor
from arena.judging.outcomes import Outcomes, settings_of
from arena.judging.ranker import rank
from arena.judging.rows import Standings
from arena.plugin.names import fold
from arena.specs.resolve import Resolver


@dataclasses.dataclass(frozen=True, kw_only=True)
class View:
    """How runs are to be ranked. None of it is registered."""

    policies: Sequence[str] = ()  # only these
    by: str | None = None
    anchor: str | None = None  # NAME=ELO
    interim: bool = False  # rank an unfinished run on its games so far
    all_metrics: bool = False  # read the game's own too


def can_be_rated(design: Design) -> bool:
    outcomes = all(part.game.scoring == "outcome" for part in design.parts)
    return outcomes and (design.first.sides_meet or not design.pooled)


def rank_runs(
    runs: Sequence[Run], resolver: Resolver, view: View
) -> list[tuple[Standings, Outcomes]]:
    only = {key for text in view.policies for key in sides_named(runs[0].store, runs, text)} or None
    tables = []
    for setting in settings_of(runs):
        design = setting[-1].design
        by = _measure(design, resolver, view)
        metrics = [*design.first.game.metrics * view.all_metrics, *([by.metric] if by else [])]
        if (outcomes := Outcomes.of_setting(setting, metrics, only)).meetings:
            tables.append((rank(outcomes, by, resolver, view.interim), outcomes))
    if not tables:
        raise InputError("No games are between those policies. Name all the sides of a game.")
    standings = _with_versions([each for each, _ in tables])
    standings = standings if view.anchor is None else with_anchor(standings, view.anchor)
    return [(each, outcomes) for each, (_, outcomes) in zip(standings, tables, strict=True)]


def standings_of(run: Run, resolver: Resolver, view: View | None = None) -> Standings:
    return rank_runs([run], resolver, view or View())[0][0]


def _measure(design: Design, resolver: Resolver, view: View) -> Measure | None:
    """None for a rating. Pooled results are rated only if that is asked for."""
    wants_rating = view.anchor is not None or fold(view.by or "") == "elo"
    if can_be_rated(design) and (wants_rating or not design.pooled):
        return None
    usual = "iqm" if design.in_order and design.first.name else "mean"  # as rliable's curves have
    return parse_objective(view.by or usual, resolver, design.metrics)


def _with_versions(tables: list[Standings]) -> list[Standings]:
    """Tables of a game whose code or files changed would otherwise look like repeats."""
    keys = [(table.setting.game, table.setting.game_fingerprint) for table in tables]
    versions = Counter(game for game, _ in set(keys))
    for table, (game, fingerprint) in zip(tables, keys, strict=True):
        if versions[game] > 1:
            table.warnings.append(
                f"This is version {fingerprint[:12]} of {game}. Another table has another version,"
                " whose results are not comparable."
            )
    return tables
