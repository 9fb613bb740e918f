"""The one ranker: from a table of outcomes to a leaderboard's table."""

from __future__ import annotations

import dataclasses
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from arena.design.finding import frozen_names
from arena.design.model import Design
from arena.design.runs import Run
from arena.design.sides import Side, labels_of, odds_text
from arena.gates.expressions import Measure, finite
from arena.gates.gate import GateResult
from arena.gates.syntax import parse_objective
from arena.judging.blocks import Blocks
from arena.judging.estimators import estimator_of
from arena.judging.opponents import Opponents, cross_table
from arena.judging.outcomes import Outcomes
from arena.judging.rows import HeadToHead, RunNote, Standing, Standings
from arena.judging.scoring import Outcome
from arena.judging.suites import suite_of
from arena.judging.summary import Setting
from arena.judging.table_cautions import is_fitted, table_cautions
from arena.judging.tally import sequential_tally
from arena.specs.resolve import Resolver
from arena.stats.level import Level
from arena.stats.ranking import Ranking

Rows = dict[str, Standing]


def rank(outcomes: Outcomes, by: Measure | None, resolver: Resolver, interim: bool) -> Standings:
    """With no `by`, it ranks by rating. If `interim`, an unfinished run is ranked as it stands."""
    last, design, blocks = outcomes.runs[-1], outcomes.design, outcomes.by_side()
    rows = _with_progress(
        outcomes, _named_rows(outcomes, [id for id in outcomes.sides if id in blocks])
    )
    notes = [_note(outcomes, run, rows) for run in outcomes.runs]
    provisional = bool(interim or design.roster or design.sprt) and last.verdict() is None
    usable = _so_far(outcomes, rows, by) if provisional else outcomes
    rows = {id: _with_figures(row, blocks[id], by, design.pooled) for id, row in rows.items()}
    level = _level_of(outcomes, interim or provisional)
    comparisons = _rank(usable, rows, by, level)
    ranked = [id for id, row in rows.items() if row.rank]
    table = Standings(
        setting=_setting(outcomes),
        by=by.text if by else Outcome.unit,
        policies=[],
        head_to_head=comparisons,
        runs=notes,
        warnings=[],
        dropped=design.dropped,
        absent=design.absent,
        provisional=provisional,
        games_left=sum(each.missing for each in outcomes.meetings) * provisional,
    )
    if design.pooled:
        table = _with_suite(table, usable.among(ranked), rows, resolver, level)
    else:
        table = _with_opponents(table, usable, Opponents(outcomes.meetings, set(ranked)), rows)
    sign = by.sign if by else 1
    table = replace(table, policies=sorted(rows.values(), key=lambda row: _order(row, sign)))
    table = replace(table, history=_in_order(design, rows) if design.in_order else [])
    table = replace(table, fitted=is_fitted(outcomes, ranked, by))
    return replace(table, warnings=list(table_cautions(table, outcomes, blocks, by)))


def _in_order(design: Design, rows: Rows) -> list[Standing]:
    """Sides that are no version come last."""
    series = list(dict.fromkeys(side.series for side in design.first.sides))
    versions = [row for row in rows.values() if row.step is not None]
    versions.sort(key=lambda row: (series.index(row.series), row.step))
    return [*versions, *(row for row in rows.values() if row.step is None)]


def _setting(outcomes: Outcomes) -> Setting:
    """Each game of a suite draws its own validation seeds."""
    setting, last = Setting.of(outcomes.design, outcomes.seeds), outcomes.runs[-1]
    pairs = zip(last.design.parts, last.parts, strict=True)
    seeds = {part.key: str(run.seeds_used()) for part, run in pairs}
    text = "; ".join(f"{key}: {own}" for key, own in seeds.items())
    return replace(setting, seeds=text) if len(set(seeds.values())) > 1 else setting


def _level_of(outcomes: Outcomes, in_play: bool) -> Level:
    """A table's own comparisons allow for their number, but not for sides that were dropped."""
    design, runs = outcomes.design, outcomes.runs
    sides = len(design.dropped) + len(design.first.members) if design.dropped else 1
    watched = (len(part.seeds) for run in runs if in_play or run.design.sprt for part in run.parts)
    return Level(1 / sides, max(watched, default=0))


def _with_suite(
    table: Standings, ranked: Outcomes, rows: Rows, resolver: Resolver, level: Level
) -> Standings:
    """A side's mean score is then that of its members, with each game weighing alike."""
    if not ranked.meetings:
        return table
    mean = parse_objective("mean(score)", resolver, ranked.design.metrics)
    estimator = estimator_of(ranked)
    rows |= {id: replace(rows[id], mean_score=estimator.value(mean, id)) for id in estimator.ids}
    return replace(table, suite=suite_of(ranked, resolver, level))


def _with_opponents(
    table: Standings, usable: Outcomes, opponents: Opponents, rows: Rows
) -> Standings:
    for id, (score, other) in opponents.worst().items():
        rows[id] = replace(rows[id], worst_score=score, worst_opponent=rows[other].label)
    cycles = []
    for cycle in opponents.cycles():
        top = cycle.index(min(cycle, key=lambda id: _order(rows[id])))
        cycles.append(cycle[top:] + cycle[:top])
    return replace(table, cycles=cycles, cross_table=list(cross_table(usable.meetings)))


def _so_far(outcomes: Outcomes, rows: Rows, by: Measure | None) -> Outcomes:
    """The meetings that can count already. Their sides are ranked, though they lack games.

    Scores compare only on the same seeds, so they need whole meetings. A rating does not.
    """
    begun = outcomes.whole()
    if by is None and not outcomes.design.pooled:
        meetings = [each for each in outcomes.meetings if each.counted.any()]
        begun = dataclasses.replace(outcomes, meetings=meetings)
    for id in {id for each in begun.meetings for id in each.places}:
        if rows[id].status == "incomplete":
            status = "reads_hidden" if rows[id].reads_hidden else "ranked"
            rows[id] = replace(rows[id], status=status)
    return begun


def _order(row: Standing, sign: int = 1) -> tuple[float, bool, float, str]:
    return row.rank or math.inf, row.value is None, -sign * (row.value or 0), row.policy


def _named_rows(outcomes: Outcomes, ids: list[str]) -> Rows:
    design, frozen = outcomes.design, frozen_names(outcomes.runs[-1].store)
    shown = [_as_shown(outcomes.sides[id][0], frozen, design.pooled) for id in ids]
    if design.pooled:
        places = {id: side for side, id in enumerate(outcomes.sides)}
        prints = [design.fingerprint_of(places[id]) for id in ids]
        shown = [replace(it, fingerprint=own) for it, own in zip(shown, prints, strict=True)]
    titles = _told_apart([it.name or it.label + odds_text(it) for it in shown], shown)
    labels = _told_apart(labels_of(shown), shown)
    twins: dict[object, list[str]] = defaultdict(list)
    for side, label in zip(shown, labels, strict=True):
        twins[side.player].append(label)
    rows = {}
    for id, side, title, label in zip(ids, shown, titles, labels, strict=True):
        reads_hidden = any(each.traits.reads_hidden for each in outcomes.sides[id])
        rows[id] = Standing(
            id=id,
            policy=title,
            label=label,
            spec=side.label,
            fingerprint=side.fingerprint,
            odds=side.odds,
            identical_to=[each for each in twins[side.player] if each != label],
            reads_hidden=reads_hidden,
            status="reads_hidden" if reads_hidden else "ranked",
            evidence="confirmatory",
            verdicts=[],
            members=len(outcomes.sides[id]),
            entry=side.entry,
            series=side.series,
            step=side.step,
            commit=side.commit.id if side.commit else None,
            subject=side.commit.subject if side.commit else None,
            imported=side.scores_from,
            earlier_version=any(it.name == side.name for it in design.absent),
        )
    return rows


def _as_shown(side: Side, frozen: Mapping[str, str], pooled: bool) -> Side:
    if pooled and side.group:
        return replace(side, label=side.group, name=side.group)
    return replace(side, label=frozen.get(side.fingerprint, side.label))


def _told_apart(texts: list[str], sides: list[Side]) -> list[str]:
    """Two versions of one bot may have been typed alike, and one name may have played at odds."""
    for suffix in (lambda side: odds_text(side) * bool(side.name), _short_fingerprint):
        uses = Counter(texts)
        pairs = zip(texts, sides, strict=True)
        texts = [text + suffix(side) if uses[text] > 1 else text for text, side in pairs]
    return texts


def _short_fingerprint(side: Side) -> str:
    return f" @{side.fingerprint[:6]}"


def _with_progress(outcomes: Outcomes, rows: Rows) -> Rows:
    """Each row's failures, missing games and evidence, and the status that they give it."""
    missing, retries, exploratory = Counter[str](), Counter[str](), set[str]()
    players: dict[str, set[object]] = defaultdict(set)
    by_seat = outcomes.runs[-1].store.runs.retries()  # Another run may have played the games.
    for each in outcomes.meetings:
        if each.run.evidence.label != "confirmatory":
            exploratory.update(each.places)
        # An opponent's failure is not held against a side.
        for id in outcomes.failed.intersection(each.places) or each.places:
            missing[id] += each.missing
        for id, place in each.places.items():
            players[id].add(each.run.part.policies[place].player)
            seats = each.meeting.seats[place] if by_seat else ()
            retries[id] += sum(by_seat.get((each.run.lineups[at].id, it), 0) for at, it in seats)
    failures = Counter[object](
        holder.part.policies[failure.policy].player
        for run in outcomes.runs
        for holder in run.parts
        for failure in holder.failures()
        if failure.policy is not None
    )
    return {
        id: replace(
            row,
            status="failed"
            if id in outcomes.failed
            else "incomplete"
            if missing[id]
            else row.status,
            missing=missing[id],
            retries=retries[id],
            failure_count=sum(failures[each] for each in players[id]),
            evidence="exploratory" if id in exploratory else row.evidence,
        )
        for id, row in rows.items()
    }


def _with_figures(row: Standing, blocks: Blocks, by: Measure | None, pooled: bool) -> Standing:
    # The games that a side survived are no sample of its play.
    whole = len(blocks["score"]) and row.status in ("ranked", "reads_hidden")
    sample = blocks.metrics.get(by.metric, ()) if by and row.status == "ranked" else ()
    return replace(
        row,
        status="unmetered" if np.isnan(sample).any() else row.status,
        mean_score=float(blocks["score"].mean()) if whole and not pooled else None,
        mean_moves=finite(float(blocks["moves"].mean())) if whole else None,
        games=blocks.count("games"),
        **({} if pooled else blocks.results()),
        **blocks.costs(),
    )


def _rank(outcomes: Outcomes, rows: Rows, by: Measure | None, level: Level) -> list[HeadToHead]:
    """Games against a side that is not ranked do not count."""
    ranked, hidden = (
        [id for id in rows if rows[id].status == it] for it in ("ranked", "reads_hidden")
    )
    if by and (seers := outcomes.among([*ranked, *hidden]).only(hidden)).meetings:
        _enter_values(rows, *estimator_of(seers, level=level).rank(by))
    among = outcomes.among(ranked)
    ids, ranking = estimator_of(among, level=level).rank(by) if among.meetings else ([], None)
    rows |= {id: replace(rows[id], status="unconnected") for id in set(ranked) - set(ids)}
    if ranking is None:
        return []
    _enter_values(rows, ids, ranking)
    sign = by.sign if by else 1
    merits = sign * ranking.values
    for id, merit, (best, worst) in zip(ids, merits, ranking.rank_ranges(sign), strict=True):
        place = 1 + int((merits > merit).sum())
        rows[id] = replace(rows[id], rank=place, best_rank=best, worst_rank=worst)
    return list(_comparisons([rows[id] for id in ids], ranking, sign))


def _enter_values(rows: Rows, ids: list[str], ranking: Ranking | None) -> None:
    figures = zip(ranking.values, ranking.lower, ranking.upper, strict=True) if ranking else ()
    for id, (value, lower, upper) in zip(ids, figures, strict=True):
        rows[id] = replace(rows[id], value=finite(value), lower=finite(lower), upper=finite(upper))


def _comparisons(rows: list[Standing], ranking: Ranking, sign: int) -> Iterator[HeadToHead]:
    """A table of 1,000 has half a million, so their figures are read in bulk."""
    order = np.argsort(-sign * ranking.values, kind="stable")
    pairs = tuple(order[each] for each in np.triu_indices(len(order), 1))
    tables = ranking.differences, ranking.lower_differences, ranking.upper_differences
    figures = (each[pairs] for each in (*tables, ranking.beats(sign)))
    columns = (each.tolist() for each in (*pairs, *figures))
    for i, j, difference, lower, upper, beats in zip(*columns, strict=True):
        if math.isfinite(difference):
            yield HeadToHead(
                id=rows[i].id,
                other_id=rows[j].id,
                fingerprint=rows[i].fingerprint,
                other_fingerprint=rows[j].fingerprint,
                difference=difference,
                lower=lower if math.isfinite(lower) else None,
                upper=upper if math.isfinite(upper) else None,
                significant=beats,
            )


class _Judged(Struct):
    gates: list[GateResult] = []


def _note(outcomes: Outcomes, run: Run, rows: Rows) -> RunNote:
    """It also gives a candidate's row its verdict."""
    verdict, part = run.verdict(), run.part
    gates = msgspec.json.decode(verdict.document, type=_Judged).gates if verdict else []
    firsts = [part.sides[it[0]] for it in part.members] if run.design.pooled else part.sides
    own = [rows.get(outcomes.id_of(side)) for side in firsts]
    if verdict and gates and own[0]:
        own[0].verdicts.append(verdict.verdict)
    names = part.side_names if run.design.pooled else [side.title for side in firsts]
    sides = list(zip(own, names, strict=True))
    test = sequential_tally(run).test if run.is_testing else None
    return RunNote(
        run=run.row.name,
        kind="match" if run.design.paired else "tournament",
        registered=run.row.created,
        policies=[row.policy if row else name for row, name in sides],
        labels=[row.label if row else name for row, name in sides],
        verdict=verdict.verdict if verdict else "unfinished",
        evidence=run.evidence.label,
        trust_work=run.design.trust_work,
        gates=gates,
        llr=test.llr if test else None,
        thresholds=test.thresholds if test else None,
    )
