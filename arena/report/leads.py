"""The verdict, and the one plain sentence, with which each report starts."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from arena.gates.gate import Assumed, GateResult, default_gate
from arena.judging.rows import Standing, Standings
from arena.judging.summary import (
    ComparisonSummary,
    Failure,
    MatchSummary,
    SideResult,
    SprtResult,
    block_noun,
)
from arena.play.games import ADJUSTED
from arena.procedures.study_summary import StudySummary
from arena.report.document import Lead, counted, number
from arena.report.history import history_text

_BETTER = ("lower(delta.score) > 0", "lower(delta.adjusted_score) > 0")  # the default gates
_USUALLY_BETTER = tuple(default_gate(each, of_groups=True) for each in ("score", ADJUSTED))


def match_lead(match: MatchSummary) -> Lead:
    if match.verdict == "invalid":
        return invalid_lead(match.failures)
    sentence = f"{match.candidate.label} {finding(match)}{_judgement(match)}.{mishaps_of(match)}"
    return Lead(match.verdict, sentence, match.evidence)


def invalid_lead(failures: Sequence[Failure]) -> Lead:
    names = list(dict.fromkeys(it.policy or "The game" for it in failures if it.stands))
    again = "add --retry to play it again"
    if all(it.kind == "illegal" and it.policy for it in failures if it.stands):
        again = "have it forfeit, with --on-fault forfeit and perhaps a --score-range"
    who = _listed(names) or "A game"
    return Lead(
        "invalid", f"{who} failed, and a failure is never turned into a score: fix it, or {again}."
    )


def finding(match: MatchSummary) -> str:
    """What the candidate did, to follow its name."""
    baseline = match.baseline.label
    mean = (match.adjusted_delta or match.delta).mean or 0.0
    unit = "game" if match.setting.format == "one seat" else block_noun(match.block_games)
    sample = counted(match.pairs, unit) + " each" * (unit == "game")
    sample += ", with luck taken out" * bool(match.adjusted_delta)
    if match.elo and match.elo.elo:
        way = "above" if match.elo.elo > 0 else "below"
        return f"played {number(round(abs(match.elo.elo)))} Elo {way} {baseline} over {sample}"
    if match.elo and mean:
        return f"scored {match.elo.score:.0%} against {baseline} over {sample}"
    own, theirs = match.candidate.mean_score or 0.0, match.baseline.mean_score or 0.0
    if match.setting.format == "head to head" and own and math.isclose(own, -theirs):
        own = mean / 2
        won = f"won {number(own)} a game from" if own > 0 else f"lost {number(-own)} a game to"
        return f"{won} {baseline} over {sample}"
    amount = f"{number(abs(mean))} {'more' if mean > 0 else 'less'} than" if mean else "the same as"
    return f"averaged {amount} {baseline} over {sample}"


def mishaps_of(match: MatchSummary) -> str:
    """Sentences on the games that faults and clocks decided."""
    sides, games = (match.candidate, match.baseline), match.pairs + match.repeats
    games *= match.block_games if match.setting.format == "head to head" else 0
    games //= 2 if match.setting.seats > 2 else 1  # Only those in which it sat alone count.
    return "".join(_mishaps(each, games) for each in sides)


def _mishaps(side: SideResult | Standing, games: int) -> str:
    counts = {"forfeited {}": side.forfeits, "lost {} on time": side.time_losses}
    texts = (
        text.format(f"{count:,} of {counted(games, 'game')}" if games else counted(count, "game"))
        for text, count in counts.items()
        if count
    )
    return f" {side.label} {said}." if (said := " and ".join(texts)) else ""


def _assuming(verdict: str, ranges: Iterable[tuple[str, Assumed | None]]) -> str:
    """What a pass rests on, where nothing has declared it."""
    guessed = [
        (name, it) for name, it in ranges if it and it.source == "seen" and verdict == "pass"
    ]
    words = (
        f"no {name} can lie outside {number(it.low)} to {number(it.high)}"
        for name, it in dict(guessed).items()
    )
    return f", if {' and '.join(words)}".replace("_", " ") if guessed else ""


def _judgement(match: MatchSummary) -> str:
    metric, delta = (
        (ADJUSTED, match.adjusted_delta) if match.adjusted_delta else ("score", match.delta)
    )
    ranges = [
        *[(metric, delta.assumed)] * bool(match.sprt),
        *(it for gate in match.gates for it in gate.assumed.items()),
    ]
    return _verdict_text(match) + _assuming(match.verdict, ranges)


def _verdict_text(match: MatchSummary) -> str:
    gates = match.gates
    if match.sprt and gates[0].verdict == match.verdict:
        others = ", and every other gate holds" * (len(gates) > 1 and match.verdict == "pass")
        return _test_text(match.sprt) + others
    if len(gates) == 1 and gates[0].gate in _BETTER:
        if not (match.adjusted_delta or match.delta).mean:
            return ", so nothing shows that it is better"
        if match.verdict == "inconclusive":
            return ", but chance could explain that"
        return ", which is more than chance would explain"
    return _gates_text(match.verdict, gates)


def _test_text(test: SprtResult) -> str:
    unit = "points" if test.model == "points" else f"{test.model} Elo"
    low, high = (number(each, signed=True) for each in test.bounds)
    if test.accepted is None:
        return f", and the games ran out before the test chose between {low} and {high} {unit}"
    if test.accepted == "H1":
        return f", and the sequential test ruled out a lead of {low} {unit} or less"
    return f", and the sequential test ruled out a lead of {high} {unit} or more"


def _gates_text(verdict: str, gates: Sequence[GateResult]) -> str:
    deciding = next((it.gate for it in gates if it.verdict == verdict), None)
    if deciding is None:
        return ""
    if verdict == "pass":
        return ", and every gate holds" if gates[1:] else f", and the gate {deciding} holds"
    if verdict == "fail":
        return f", and the gate {deciding} does not hold"
    return f", and these games cannot tell whether {deciding}"


def ranking_text(table: Standings) -> str:
    if table.history:
        return history_text(table)
    ranked = table.ranked
    if len(ranked) < 2:
        return f"Only {ranked[0].label} is ranked." if ranked else "No side is ranked."
    first = f"{ranked[0].label} ranks first of {len(ranked) + len(table.dropped)}"
    first = first.replace(" ranks first", " ranks joint first", ranked[1].rank == 1)
    first += " so far" * table.provisional
    mishaps = _mishaps(ranked[0], ranked[0].games)
    beaten = {it.other_id for it in table.head_to_head if it.significant and it.id == ranked[0].id}
    if rivals := [row.label for row in ranked[1:] if row.id not in beaten]:
        return f"{first}, but these games cannot tell it from {_listed(rivals)}.{mishaps}"
    rest = "others in the last round" if table.dropped else "rest"
    return f"{first}, and is clear of the {rest}.{mishaps}"


def comparison_lead(summary: ComparisonSummary, table: Standings | None) -> Lead:
    if table is None or summary.verdict == "invalid":
        return invalid_lead(summary.failures)
    sentence = (
        f"{summary.sides[0]} {pooled_finding(summary, table)}."
        if summary.gates
        else ranking_text(table)
    )
    return Lead(summary.verdict, sentence, summary.evidence)


def pooled_finding(summary: ComparisonSummary, table: Standings) -> str:
    """What the candidate did, to follow its name."""
    candidate, baseline = summary.sides
    values = {
        row.id: number(row.mean_score if row.value is None else row.value) for row in table.policies
    }
    score = "normalised score" if table.suite and table.suite.normalised else "score"
    judged = _gates_text(summary.verdict, summary.gates)
    if [each.gate for each in summary.gates] in ([each] for each in _USUALLY_BETTER):
        claim = f"a run of {candidate} usually beats a run of {baseline}"
        claims = {"pass": f", and {claim}", "fail": f", and it is not true that {claim}"}
        judged = claims.get(summary.verdict, f", but these runs cannot tell whether {claim}")
    if summary.stopped_at and summary.gates[0].verdict == summary.verdict:
        test = summary.gates[0]
        found = {
            "pass": f"that it typically leads by more than {number(test.right)}",
            "fail": f"that it typically leads by less than {number(test.right)}",
        }.get(test.verdict, "nothing either way")
        judged = (
            f", and the sequential test stopped at {summary.stopped_at:,} seeds, finding {found}"
        )
        judged += ", and every other gate holds" * (test.passed and len(summary.gates) > 1)
    ranges = (each for gate in summary.gates for each in gate.assumed.items())
    found = f"has a mean {score} of {values[candidate]} against {values[baseline]} for {baseline}"
    found += ", with luck taken out" * bool(table.setting.luck_model)
    mishaps = "".join(_mishaps(row, row.games) for row in table.policies).removesuffix(".")
    return f"{found}{judged}{_assuming(summary.verdict, ranges)}{'.' * bool(mishaps)}{mishaps}"


def study_lead(study: StudySummary, rungs: Sequence[MatchSummary]) -> Lead:
    """`rungs` are those of its ladder, if it has one."""
    if study.verdict == "unfinished":
        return Lead(study.verdict, "The study is registered: `arena study run FILE` carries it on.")
    if study.verdict == "invalid":
        return invalid_lead([each for stage in study.stages for each in stage.failures])
    played = [stage for stage in study.stages if stage.run]
    tests = [stage for stage in played if stage.purpose == "test"]
    last, subject = (tests or played)[-1], (study.winner or study.candidates[0]).label
    if study.winner:
        subject += f" was chosen from {counted(len(study.candidates), 'candidate')}"
    then = f"{subject}{', and then' * bool(study.winner)}"
    if rungs and not tests:
        deltas = [each.adjusted_delta or each.delta for each in rungs]
        ahead = sum((each.lower or 0) > 0 for each in deltas)
        behind = sum((each.upper or 0) < 0 for each in deltas)
        sentence = (
            f"{rungs[0].candidate.label} is clearly ahead of {study.baseline.label} at {ahead} of"
            f" {len(rungs)} budgets, and clearly behind at {behind}."
        )
    elif last.match:
        sentence = f"{then} {finding(last.match)}{_judgement(last.match)}.{mishaps_of(last.match)}"
    elif last.comparison and last.standings:
        sentence = f"{then} {pooled_finding(last.comparison, last.standings)}."
    else:
        sentence = (
            ranking_text(last.standings) if last.standings and not study.winner else f"{subject}."
        )
    stage = f"At {last.name}, " * (bool(played[1:]) and not (tests or rungs or study.winner))
    return Lead(study.verdict, stage + sentence, study.evidence)


def _listed(names: Sequence[str]) -> str:
    if len(names) > 3:
        return f"{', '.join(names[:2])} and {len(names) - 2} others"
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
