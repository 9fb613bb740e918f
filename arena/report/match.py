"""The report of a match, and the parts of it that other reports share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from arena.report.document import Block, Code, Facts, Grid, Heading, Line, counted, number, span
from arena.results.summary import Delta, Failure, MatchSummary, Setting, Side
from arena.running.gates import GateResult
from arena.seeds.ranges import spell
from arena.stats.elo import Elo

_VERDICTS = {
    "pass": "every gate holds",
    "fail": "a gate does not hold",
    "inconclusive": "no gate failed, but the games cannot tell yet",
    "invalid": "a failure is never turned into a score; --retry plays it again",
    "complete": "there were no gates",
}
_SHOWN_DETAIL_LINES = 20


def match_blocks(match: MatchSummary, level: int = 1) -> Iterator[Block]:
    yield Heading(f"{match.candidate.spec} against {match.baseline.spec}", level)
    yield Line(f"{setting_text(match.setting)} · run {match.run}", "quiet")
    if match.verdict != "invalid":
        yield _sides(match)
        yield Facts([*_difference(match), *_provenance(match)])
        if match.gates:
            yield gates_grid(match.gates)
    yield from failure_blocks(match.failures)
    if match.warnings:
        yield Facts([("Warning", warning) for warning in match.warnings])
    reason = _VERDICTS[match.verdict]
    if match.verdict == "inconclusive" and match.sprt and match.sprt.accepted is None:
        reason = "budget spent; the sequential test ran out of games before reaching a bound"
    yield Line(f"Verdict: {match.verdict.upper()} ({reason})", match.verdict)


def setting_text(setting: Setting) -> str:
    text = f"{setting.game} · {setting.cohort} · cap {setting.max_moves:,} moves · {setting.budget}"
    return f"{text} · luck by {setting.luck_model}" if setting.luck_model else text


def work_text(metered: bool | None, work_per_move: float | None) -> str:
    return number(work_per_move) if metered else "unmetered"


def gates_grid(gates: Sequence[GateResult]) -> Grid:
    rows = [[gate.gate, measured_text(gate), gate.verdict, _caveat(gate)] for gate in gates]
    return Grid(["gate", "measured", "result", ""], rows, "llll")


def measured_text(gate: GateResult) -> str:
    if gate.gate.startswith("sprt("):
        return f"LLR {number(gate.left, signed=True)}"
    return f"{number(gate.left)} against {number(gate.right)}"


def _caveat(gate: GateResult) -> str:
    return "" if gate.error_control else "no error control"


def elo_facts(elo: Elo) -> list[tuple[str, str]]:
    if elo.elo is None:
        return [
            (
                "Elo",
                f"cannot be estimated, since every outcome was the same (score {elo.score:.0%})",
            )
        ]
    return [
        (
            "Elo",
            (
                f"{elo.elo:+.1f} ± {elo.elo95:.1f} (logistic, 95%: {elo.elo_lower:+.1f} to"
                f" {elo.elo_upper:+.1f})"
            ),
        ),
        ("nElo", f"{elo.nelo:+.1f} ± {elo.nelo95:.1f} (normalized)"),
        ("LOS", f"{elo.los:.1%}"),
    ]


def failure_blocks(failures: Sequence[Failure]) -> Iterator[Block]:
    standing = [failure for failure in failures if not failure.retried]
    if failures:
        yield Heading(
            f"{counted(len(failures), 'failure')}, {len(failures) - len(standing)} retried", 3
        )
    for failure in standing:
        yield Line(failure_text(failure), "warning")
        if failure.detail:
            yield Code(
                "\n".join(line[:300] for line in failure.detail.splitlines()[-_SHOWN_DETAIL_LINES:])
            )
        yield Facts([("Reproduce", "")])
        yield Code(failure.command)


def failure_text(failure: Failure) -> str:
    where = "" if failure.seed is None else f" on seed {spell(failure.seed)}, move {failure.move}"
    return f"{failure.kind}{where}: {failure.policy or 'the game'} {failure.message}"


def _sides(match: MatchSummary) -> Grid:
    def row(role: str, side: Side) -> list[str]:
        return [
            role + (" (reads hidden state)" if side.reads_hidden else ""),
            *map(
                number,
                (side.mean_score, side.median_score, side.sd_score, side.mean_moves, side.capped),
            ),
            work_text(side.metered, side.work_per_move),
            number(side.ms_per_move),
        ]

    columns = ["", "mean", "median", "sd", "moves", "capped", "work/move", "ms/move"]
    rows = []
    for role, side in (("candidate", match.candidate), ("baseline", match.baseline)):
        rows.append(row(role, side))
        if match.adjusted_delta:
            mean, sd = number(side.mean_adjusted_score), number(side.sd_adjusted_score)
            rows.append(["  less luck", mean, "", sd, "", "", "", number(side.luck_ms_per_move)])
    return Grid(columns, rows, "lrrrrrrr")


def bounded_text(delta: Delta) -> str:
    bounds = "no bounds from one pair"
    if delta.lower is not None:
        bounds = f"one-sided 95% bounds {span(delta.lower, delta.upper, signed=True)}"
    return f"{number(delta.mean, signed=True)} ({bounds})"


def _difference(match: MatchSummary) -> Iterator[tuple[str, str]]:
    delta = match.adjusted_delta or match.delta
    yield "Difference", bounded_text(match.delta)
    if match.adjusted_delta:
        yield "Less luck", bounded_text(delta)
    if match.sprt:
        yield "", "After a sequential stop, bounds and intervals are nominal: the test decides."
    elif delta.lower is not None and delta.upper is not None and delta.lower <= 0 <= delta.upper:
        settle = "The two scored alike, so no number of games is sure to settle it."
        if delta.pairs_to_settle:
            settle = (
                f"About {float(f'{delta.pairs_to_settle:.2g}'):,.0f} games a side would settle it,"
                " if the difference is real."
            )
        yield "", f"The bounds include zero. {settle}"
    outcomes = [
        counted(match.delta.wins, "win"),
        counted(match.delta.ties, "tie"),
        counted(match.delta.losses, "loss", "losses"),
    ]
    yield "Pairs", f"{match.pairs:,}: {', '.join(outcomes)}"
    if match.elo and match.pentanomial:
        yield "Pentanomial", str(match.pentanomial)
        yield from elo_facts(match.elo)
    if match.candidate.time_losses or match.baseline.time_losses:
        yield (
            "Lost on time",
            f"candidate {match.candidate.time_losses}, baseline {match.baseline.time_losses}",
        )
    if test := match.sprt:
        outcome = f"{test.accepted} accepted" if test.accepted else "undecided"
        yield (
            "SPRT",
            f"LLR {test.llr:+.2f} ({test.thresholds[0]:.2f}, {test.thresholds[1]:.2f}): {outcome}",
        )


def _provenance(match: MatchSummary) -> Iterator[tuple[str, str]]:
    yield "Evidence", f"{match.evidence}: {match.evidence_reason}"
    if match.candidates_tried > 1:
        yield "", f"{match.candidates_tried} candidates have been tried on these seeds."
    if earlier := match.earlier_confirmations:
        yield (
            "",
            (
                f"{counted(len(earlier), 'earlier attempt')} to confirm against this baseline:"
                f" {', '.join(earlier[-5:])}"
            ),
        )
    if match.trust_work:
        yield "Audit", "the timing check was skipped with --trust-work"
