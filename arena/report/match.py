"""The report of a match, and the parts of it that other reports share."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Protocol

from arena.gates.gate import Assumed, GateResult
from arena.judging.ranges import assumption_text
from arena.judging.rows import Standing
from arena.judging.summary import (
    Delta,
    Failure,
    Identity,
    MatchSummary,
    Setting,
    SideResult,
    Summary,
    block_noun,
)
from arena.play.games import ADJUSTED
from arena.play.records import NO_CAP
from arena.report.charges import charge_grids, charges_text
from arena.report.document import (
    Block,
    Code,
    Facts,
    Grid,
    Heading,
    Line,
    counted,
    milliseconds,
    number,
    span,
)
from arena.report.interim import results_text
from arena.seeds.ranges import spell
from arena.stats.elo import Elo
from arena.stats.level import share_of_attempt

ADJUSTED_WORDS = "less luck"  # how reports mark a figure of adjusted scores
_MISHAPS = {"Lost on time": "time_losses", "Forfeits": "forfeits", "Retries": "retries"}
_WIDE = 6  # standard deviations
_SHOWN_DETAIL_LINES = 20


def match_blocks(match: MatchSummary, level: int = 1, legend: bool = True) -> Iterator[Block]:
    """All but its lead."""
    yield Heading(f"{match.candidate.label} against {match.baseline.label}", level)
    yield Line(f"{setting_text(match.setting)} · run {match.run}{games_text(match)}", "quiet")
    if legend:
        yield from legend_blocks([match.candidate, match.baseline])
    if match.verdict != "invalid":
        if match.elo:
            yield Facts(list(_rating(match, match.elo)))
        yield _sides(match)
        charges = match.candidate.charges, match.baseline.charges
        yield from charge_grids(zip(names_in(match), charges, strict=True))
        yield Facts([*_difference(match), *_provenance(match)])
        if match.gates:
            yield gates_grid(match.gates)
    yield from failure_blocks(match.failures)
    if match.warnings:
        yield Facts([("Warning", warning) for warning in match.warnings])


def setting_parts(setting: Setting) -> list[str]:
    """What sets a run apart beyond its game, seeds, cap and budget."""
    parts = {
        f"in a field of {', '.join(setting.field)}": setting.field,
        "at mixed tables": setting.format == "tables",
        f"luck by {setting.luck_model}{', unfitted' * (not setting.luck_fit)}": setting.luck_model,
        f"about {setting.games_each or 0:,} games each": setting.games_each,
        f"imported from {setting.imported}": setting.imported,
        "faults forfeit": setting.on_fault == "forfeit",
        setting.on_fault: setting.on_fault not in ("forfeit", "invalid"),
        f"up to {counted(setting.retries, 'retry', 'retries')}": setting.retries,
        "no moves to replay": not setting.has_moves,
    }
    return [text for text, applies in parts.items() if applies]


def cap_text(max_moves: int) -> str:
    return "no cap" if max_moves == NO_CAP else f"cap {max_moves:,} moves"


def setting_text(setting: Setting) -> str:
    if setting.imported:  # whose cap and budget are not known
        return " · ".join([setting.game, setting.cohort, *setting_parts(setting)])
    cap = cap_text(setting.max_moves)
    return " · ".join([setting.game, setting.cohort, cap, setting.budget, *setting_parts(setting)])


def legend_of(sides: Sequence[Identity | Standing]) -> list[tuple[str, str]]:
    """The whole spec of each side whose label does not give it."""
    specs = {side.label: _whole_spec(side) for side in sides}
    return [
        (label, spec) for label, spec in specs.items() if label not in (spec, PurePath(spec).stem)
    ]


def _whole_spec(side: Identity | Standing) -> str:
    words = [side.spec] * (side.spec != side.label or not side.commit)
    words += [f"with {side.odds:g} times the budget"] * (side.odds != 1)
    words += [f"commit {side.commit[:10]}: {side.subject}"] if side.commit else []
    return ", ".join(words)


def legend_blocks(sides: Sequence[Identity | Standing]) -> Iterator[Block]:
    if legend := legend_of(sides):
        yield Facts(legend)


def work_text(metered: bool | None, work_per_move: float | None) -> str:
    return number(work_per_move) if metered else "unmetered"


def gates_grid(gates: Sequence[GateResult]) -> Grid:
    rows = [[gate.gate, measured_text(gate), gate.verdict, _caveat(gate)] for gate in gates]
    return Grid(["gate", "measured", "result", ""], rows, "llll")


def measured_text(gate: GateResult) -> str:
    if gate.gate.startswith("sprt(") and gate.gate.endswith(")"):
        return f"LLR {number(gate.left, signed=True)}"
    return f"{number(gate.left)} against {number(gate.right)}"


def _caveat(gate: GateResult) -> str:
    return "" if gate.error_control else "no error control"


def elo_facts(elo: Elo) -> list[tuple[str, str]]:
    if elo.elo is None:
        return [
            (
                "Elo",
                f"cannot be estimated, since every pair came out the same (score {elo.score:.0%})",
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
    standing = [failure for failure in failures if failure.stands]
    forfeited = [failure for failure in failures if failure.forfeited]
    if failures:
        retried = len(failures) - len(standing) - len(forfeited)
        lost = f", {len(forfeited):,} forfeited" if forfeited else ""
        yield Heading(f"{counted(len(failures), 'failure')}, {retried:,} retried{lost}", 3)
        if forfeited:
            yield Line(
                "These count each seat at fault, in the games that were not reused.", "quiet"
            )
    counts = Counter(failure.policy for failure in forfeited)
    for first in list({each.policy: each for each in reversed(forfeited)}.values())[::-1]:
        text = failure_text(first).partition("\n")[0][:200]
        yield Line(f"{counted(counts[first.policy], 'forfeit')}, first by {text}", "warning")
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


def names_in(match: MatchSummary) -> tuple[str, str]:
    """A side that plays itself goes by its roles."""
    names = match.candidate.label, match.baseline.label
    return names if names[0] != names[1] else ("candidate", "baseline")


def unit_of(match: MatchSummary) -> str:
    """Of its difference."""
    return "points a game" + ", where a win is 1" * (match.setting.scoring == "outcome")


def _sides(match: MatchSummary) -> Grid:
    def row(name: str, side: SideResult) -> list[str]:
        return [
            name + (" (reads hidden state)" if side.reads_hidden else ""),
            *map(
                number,
                (side.mean_score, side.median_score, side.sd_score, side.mean_moves, side.capped),
            ),
            work_text(side.metered, side.work_per_move),
            milliseconds(side.ms_per_move),
        ]

    # A side's games on one seed are averaged first, which leaves only their mean as it was.
    noun = block_noun(match.block_games)
    spread = ["median", "sd"] if match.setting.seats == 1 else []
    spread = spread or [f"median {noun}", f"sd of {noun}s"]
    columns = ["", "mean a game", *spread, "moves a game", "capped", "work/move", "ms/move"]
    rows = []
    for name, side in zip(names_in(match), (match.candidate, match.baseline), strict=True):
        rows.append(row(name, side))
        if match.adjusted_delta:
            mean, sd = number(side.mean_adjusted_score), number(side.sd_adjusted_score)
            rows.append(
                [
                    f"  {ADJUSTED_WORDS}",
                    mean,
                    "",
                    sd,
                    "",
                    "",
                    "",
                    milliseconds(side.luck_ms_per_move),
                ]
            )
    return Grid(columns, rows, "lrrrrrrr", spare=(spread[0], "capped", "work/move"))


def bounded_text(delta: Delta) -> str:
    bounds = "its bounds cannot be estimated"
    if delta.lower is not None:
        bounds = f"one-sided 95% bounds {span(delta.lower, delta.upper, signed=True)}"
    return f"{number(delta.mean, signed=True)} ({bounds})"


def _rating(match: MatchSummary, elo: Elo) -> Iterator[tuple[str, str]]:
    first, *rest = elo_facts(elo)
    yield first
    if match.setting.field:
        yield "", "That is the Elo of a match with this difference in score. The two did not meet."
    if (own := match.candidate).wins is not None:
        whose = f", by {own.label} in the field" * bool(match.setting.field)
        yield "Games", results_text(own.wins, own.draws or 0, own.losses or 0) + whose
    if match.pentanomial:
        yield "Pentanomial", str(match.pentanomial)
    yield from rest


def _difference(match: MatchSummary) -> Iterator[tuple[str, str]]:
    delta = match.adjusted_delta or match.delta
    yield "Difference", bounded_text(match.delta)
    if match.adjusted_delta:
        yield ADJUSTED_WORDS.capitalize(), bounded_text(delta)
    yield from (("", text) for text in _assumptions(match))
    if match.sprt and delta.method == "gaffke":
        yield "", "These bounds hold at every moment of the test, and so are wider than usual."
    elif (
        not match.sprt
        and delta.lower is not None
        and delta.upper is not None
        and delta.lower <= 0 <= delta.upper
    ):
        settle = "The two scored alike, so no number of games is sure to settle it."
        if delta.pairs_to_settle:
            needed = "games a side" if match.setting.format == "one seat" else "seeds"
            settle = (
                f"About {float(f'{delta.pairs_to_settle:.2g}'):,.0f} {needed} would settle it,"
                " if the difference is real."
            )
        yield "", f"The bounds include zero. {settle}"
        if (
            delta.assumed
            and (delta.mean or 0) > 2 * (delta.sd or 0) / math.sqrt(match.pairs)
            and delta.assumed.high - delta.assumed.low > _WIDE * (delta.sd or 0)
        ):
            yield (
                "",
                (
                    "It is the range that keeps this open: one unseen result could lose"
                    f" {number(delta.assumed.high - delta.assumed.low)}. If scores cannot differ so"
                    " much, give a narrower --score-range."
                ),
            )
    if match.verdict == "inconclusive" and match.luck_may_help:
        yield "", "--luck would take this game's chance out of the scores, and narrow the bounds."
    outcomes = [
        counted(match.delta.wins, "win"),
        counted(match.delta.ties, "tie"),
        counted(match.delta.losses, "loss", "losses"),
    ]
    noun = block_noun(match.block_games)
    size = "" if noun == "pair" else f" of {match.block_games} games"
    yield f"{noun.title()}s", f"{match.pairs:,}{size}: {', '.join(outcomes)}"
    for title, name in _MISHAPS.items():
        counts = getattr(match.candidate, name), getattr(match.baseline, name)
        if any(counts):
            yield (
                title,
                ", ".join(f"{it} {n:,}" for it, n in zip(names_in(match), counts, strict=True)),
            )
    if test := match.sprt:
        outcome = f"{test.accepted} accepted" if test.accepted else "undecided"
        yield (
            "SPRT",
            f"LLR {test.llr:+.2f} ({test.thresholds[0]:.2f}, {test.thresholds[1]:.2f}): {outcome}",
        )


def _assumptions(match: MatchSummary) -> Iterator[str]:
    ranges = {
        "score": match.delta.assumed,
        ADJUSTED: match.adjusted_delta and match.adjusted_delta.assumed,
    }
    for gate in match.gates:
        ranges |= gate.assumed
    for metric, assumed in ranges.items():
        if isinstance(assumed, Assumed) and assumed.source == "seen":
            yield assumption_text(metric, assumed)


class _Counted(Protocol):
    @property
    def reused_games(self) -> int | None: ...
    @property
    def practice_games(self) -> int | None: ...
    @property
    def spent(self) -> dict[str, float]: ...


def games_text(run: _Counted) -> str:
    """The games that it took beside those that it played and stored, and what it paid for all."""
    parts = {
        f"{counted(run.reused_games or 0, 'game')} reused": run.reused_games is not None,
        counted(run.practice_games or 0, "practice game"): run.practice_games,
        f"spent in all: {charges_text(run.spent)}": run.spent,
    }
    return "".join(f" · {text}" for text, applies in parts.items() if applies)


def strictness(run: Summary) -> Iterator[tuple[str, str]]:
    reasons = {
        f"this is attempt {run.attempt} to confirm these sides": run.attempt > 1,
        f"the candidate was chosen from {run.chosen_from:,} on this evidence": run.chosen_from > 1,
    }
    if why := " and ".join(text for text, applies in reasons.items() if applies):
        rate = 5 * share_of_attempt(run.attempt) / run.chosen_from
        yield "Stricter", f"An error rate of 5% is {rate:.2g}% here, since {why}."


def _provenance(match: MatchSummary) -> Iterator[tuple[str, str]]:
    yield "Evidence", f"{match.evidence}: {match.evidence_reason}"
    if match.evidence == "confirmatory":
        yield "Seeds", match.setting.seeds
        yield "", "It is about these two policies. To compare methods, make each side a group."
    yield from strictness(match)
    if match.candidates_tried > 1 == match.chosen_from:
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
