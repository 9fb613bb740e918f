"""The figures so far, in a few words: for a terminal, a log and `arena show`."""

from __future__ import annotations

from collections.abc import Iterator

from arena.events import Interim
from arena.report.document import interval, number

CAVEAT = "These figures are interim, and no verdict. Their bounds hold at every moment."


def interim_facts(interim: Interim) -> list[tuple[str, str]]:
    return list(_of_match(interim) if interim.pairs else _of_tournament(interim))


def _of_match(interim: Interim) -> Iterator[tuple[str, str]]:
    [estimate], is_elo = interim.leaders, interim.unit == "Elo"
    ends = interval(estimate.value, estimate.lower, estimate.upper, signed=True)
    kind = "95%:" if is_elo else "one-sided 95% bounds"
    yield interim.unit.title(), f"{number(estimate.value, signed=True)} ({kind} {ends})"
    if interim.game_results:
        yield "Games", results_text(*interim.game_results)
    wins, ties, losses = interim.pair_results
    counts = interim.pentanomial or f"{wins:,} won, {ties:,} tied, {losses:,} lost"
    yield "Pairs", f"{interim.pairs:,}: {counts}"
    if interim.llr is not None and interim.thresholds:
        yield (
            "LLR",
            f"{interim.llr:+.2f} ({interim.thresholds[0]:.2f}, {interim.thresholds[1]:.2f})",
        )
    for title, both in {"Forfeits": interim.forfeits, "Lost on time": interim.time_losses}.items():
        if any(both):
            yield title, f"candidate {both[0]:,}, baseline {both[1]:,}"


def _of_tournament(interim: Interim) -> Iterator[tuple[str, str]]:
    for each in interim.leaders:
        ends = interval(each.value, each.lower, each.upper)
        yield each.label, f"{interim.unit} {number(each.value)} (95%: {ends})"


def results_text(wins: int, draws: int, losses: int) -> str:
    games = wins + draws + losses
    share = f" ({(wins + draws / 2) / games:.1%})" if games else ""
    return f"{games:,}: {wins:,} won, {draws:,} drawn, {losses:,} lost{share}"
