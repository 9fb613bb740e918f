"""The leaderboard's figures for one table."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import msgspec
import numpy as np
from msgspec.structs import replace

from arena.play.games import ADJUSTED
from arena.results.cautions import unlisted_files, unused_work
from arena.results.outcomes import Outcomes
from arena.results.pairings import Pairings, cross_table
from arena.results.ranges import assumed_range, assumption_text
from arena.results.rows import HeadToHead, RunNote, Standing, Standings
from arena.results.scoring import Samples
from arena.results.summary import MatchSummary, Setting
from arena.results.tables import Source, Table, pooled
from arena.running.adjustment import fit_would_help, widening_warning
from arena.running.expressions import Measure, finite
from arena.running.runs import Run
from arena.running.sides import Side, labels_of, odds_text
from arena.stats.bounds import spread
from arena.stats.luck_fit import fitted
from arena.stats.ranking import Estimates
from arena.stats.rare import is_mostly_tied
from arena.store.store import Store


def standings_of(
    store: Store, table: Table, sources: list[Source], by: Measure | None, frozen: Mapping[str, str]
) -> Standings:
    """With no `by`, the scoring's own rating ranks. `frozen` has the names of fingerprints."""
    outcomes = pooled(sources)
    rows = _named_rows({id: table.rows[id] for id in outcomes}, frozen)
    notes = [_note(store, table, run, rows) for run in table.runs]
    _add_progress(store, table, sources, rows)
    for run, note in zip(table.runs, notes, strict=True):
        if note.gates and (id := table.id_of(run.details.sides[0])) in rows:
            rows[id].verdicts.append(note.verdict)
    last = table.runs[-1]
    provisional = table.interim or bool(last.registration.edition)
    provisional &= store.runs.verdict(last.row.id) is None
    ranking = _so_far(sources, rows, by) if provisional else sources
    rows = {id: _with_figures(row, outcomes[id], by, last) for id, row in rows.items()}
    comparisons = _rank(table, ranking, rows, by)
    pairings = Pairings(sources, {id for id, row in rows.items() if row.rank})
    for id, (score, other) in pairings.worst().items():
        rows[id] = replace(rows[id], worst_score=score, worst_opponent=rows[other].label)
    cycles = [_from_the_top(cycle, rows) for cycle in pairings.cycles()]
    return Standings(
        setting=Setting.of(table.runs[-1], table.seeds),
        by=by.text if by else table.scoring.unit,
        policies=sorted(rows.values(), key=_order),
        head_to_head=comparisons,
        runs=notes,
        warnings=[
            *_cautions(store, table, sources, rows, outcomes, by),
            *_cycle_caution(cycles, rows),
        ],
        cycles=cycles,
        cross_table=list(cross_table(ranking, last.details.game.scoring)),
        dropped=last.details.dropped,
        absent=last.details.absent,
        provisional=provisional,
        games_left=sum(each.missing for each in sources) if provisional else 0,
    )


def _so_far(sources: list[Source], rows: dict[str, Standing], by: Measure | None) -> list[Source]:
    """The meetings that can count already. Their sides are ranked, though they lack games.

    Scores compare only on the same seeds, so they need whole meetings. A rating does not.
    """
    begun = [it for it in sources if not it.missing or (by is None and it.counted.any())]
    for id in {id for source in begun for id in source.outcomes}:
        if rows[id].status == "incomplete":
            rows[id] = replace(
                rows[id], status="reads_hidden" if rows[id].reads_hidden else "ranked"
            )
    return begun


def _from_the_top(cycle: list[str], rows: dict[str, Standing]) -> list[str]:
    top = cycle.index(min(cycle, key=lambda id: _order(rows[id])))
    return cycle[top:] + cycle[:top]


def _cycle_caution(cycles: list[list[str]], rows: dict[str, Standing]) -> Iterator[str]:
    if cycles:
        first, *others = (rows[id].label for id in cycles[0])
        more = f" Other sides form {len(cycles) - 1} more." if cycles[1:] else ""
        yield (
            f"The results contain a significant cycle: {first} beats "
            f"{', which beats '.join([*others, first])}.{more} Strength is not transitive here, so"
            " the ranking depends on who entered. See each side's worst result."
        )


def _order(row: Standing) -> tuple[float, bool, float, str]:
    return row.rank or math.inf, row.value is None, -(row.value or 0), row.policy


def _named_rows(sides: dict[str, Side], frozen: Mapping[str, str]) -> dict[str, Standing]:
    shown = [replace(it, label=frozen.get(it.fingerprint, it.label)) for it in sides.values()]
    titles = _told_apart([it.name or it.label + odds_text(it) for it in shown], shown)
    labels = _told_apart(labels_of(shown), shown)
    twins: dict[object, list[str]] = defaultdict(list)
    for side, label in zip(shown, labels, strict=True):
        twins[side.player].append(label)
    return {
        id: Standing(
            id=id,
            policy=title,
            label=label,
            spec=side.label,
            fingerprint=side.fingerprint,
            odds=side.odds,
            identical_to=[each for each in twins[side.player] if each != label],
            reads_hidden=side.traits.reads_hidden,
            status="reads_hidden" if side.traits.reads_hidden else "ranked",
            evidence="confirmatory",
            verdicts=[],
        )
        for id, side, title, label in zip(sides, shown, titles, labels, strict=True)
    }


def _told_apart(texts: list[str], sides: list[Side]) -> list[str]:
    """Two versions of one bot may have been typed alike, and one name may have played at odds."""
    for suffix in (lambda side: odds_text(side) * bool(side.name), _short_fingerprint):
        uses = Counter(texts)
        pairs = zip(texts, sides, strict=True)
        texts = [text + suffix(side) if uses[text] > 1 else text for text, side in pairs]
    return texts


def _short_fingerprint(side: Side) -> str:
    return f" @{side.fingerprint[:6]}"


def _add_progress(
    store: Store, table: Table, sources: list[Source], rows: dict[str, Standing]
) -> None:
    """Each row's failures, missing games and evidence, and the status that they give it."""
    failures, stopped, broken = _failures(store, table)
    failed = {
        id
        for source in sources
        if source.missing
        for id in source.outcomes
        if (source.run.row.id, table.rows[id].player) in stopped or _plays_in(source, broken)
    }
    missing, exploratory, retries = Counter[str](), set[str](), _retries(store, sources)
    for source in sources:
        if source.run.details.evidence.label != "confirmatory":
            exploratory.update(source.outcomes)
        # An opponent's failure is not held against a side.
        for id in failed.intersection(source.outcomes) or source.outcomes:
            missing[id] += source.missing
    for id, row in rows.items():
        rows[id] = replace(
            row,
            status="failed" if id in failed else "incomplete" if missing[id] else row.status,
            missing=missing[id],
            retries=retries[id],
            failure_count=failures[table.rows[id].player],
            evidence="exploratory" if id in exploratory else row.evidence,
        )


def _retries(store: Store, sources: list[Source]) -> Counter[str]:
    """By lineup, since another run may have played the games."""
    by_seat, counts = store.runs.retries(), Counter[str]()
    for source in sources if by_seat else ():
        for id, seats in zip(source.outcomes, source.meeting.seats.values(), strict=True):
            counts[id] += sum(by_seat.get((source.run.lineups[at].id, it), 0) for at, it in seats)
    return counts


def _failures(store: Store, table: Table) -> tuple[Counter[object], set[object], set[object]]:
    """Counts by player; then, for the failures that stand, (run, player) and (run, lineup).

    A lineup is listed where the game itself failed.
    """
    counts, stopped, broken = Counter[object](), set[object](), set[object]()
    for run in table.runs:
        for failure in store.runs.failures(run.row.id):
            if failure.policy is None:
                broken |= set() if not failure.stands else {(run.row.id, failure.lineup)}
                continue
            player = run.details.policies[failure.policy].player
            counts[player] += 1
            stopped |= set() if not failure.stands else {(run.row.id, player)}
    return counts, stopped, broken


def _plays_in(source: Source, broken: set[object]) -> bool:
    """Whether the game failed under a side that plays apart, where no opponent shares the blame."""
    run = source.run
    lineups = ((run.row.id, run.lineups[slot].id) for slot in source.meeting.slots)
    return not run.format.sides_meet and not broken.isdisjoint(lineups)


def _with_figures(row: Standing, outcomes: Outcomes, by: Measure | None, run: Run) -> Standing:
    played = len(outcomes["score"])
    # The games that a side survived are no sample of its play.
    whole = played and row.status in ("ranked", "reads_hidden")
    unmetered = by and row.status == "ranked" and np.isnan(outcomes[by.metric]).any()
    return replace(
        row,
        status="unmetered" if unmetered else row.status,
        mean_score=float(outcomes["score"].mean()) if whole else None,
        mean_moves=float(outcomes["moves"].mean()) if whole else None,
        games=outcomes.count("games"),
        **outcomes.results(run.details.game.scoring),
        capped=outcomes.count("capped"),
        forfeits=outcomes.count("forfeited"),
        time_losses=outcomes.count("lost_on_time"),
        metered=outcomes.metered,
        work_per_move=outcomes.per_move("work") if outcomes.metered else None,
        ms_per_move=1000 * outcomes.per_move("seconds") if played else None,
    )


def _rank(
    table: Table, sources: list[Source], rows: dict[str, Standing], by: Measure | None
) -> list[HeadToHead]:
    """Games against a side that is not ranked do not count."""
    if by and (hidden := _samples(sources, rows, by, ("ranked", "reads_hidden"), "reads_hidden")):
        _enter_values(rows, *_estimate(table, hidden, by))
    meetings = _samples(sources, rows, by, ("ranked",), "ranked")
    ids, estimates = _estimate(table, meetings, by) if meetings else ([], None)
    for id in rows.keys() - ids:
        if rows[id].status == "ranked":
            rows[id] = replace(rows[id], status="unconnected")
    if not (ids and estimates):
        return []
    _enter_values(rows, ids, estimates)
    for id, value, ranks in zip(ids, estimates.values, estimates.rank_ranges(), strict=True):
        rank = 1 + int((estimates.values > value).sum())
        rows[id] = replace(rows[id], rank=rank, best_rank=ranks[0], worst_rank=ranks[1])
    return list(_comparisons([rows[id] for id in ids], estimates))


def _estimate(
    table: Table, meetings: list[Samples], by: Measure | None
) -> tuple[list[str], Estimates]:
    samples = [sample for meeting in meetings for sample in meeting.values()]
    assumed = assumed_range(table.runs[-1], by.metric if by else "score", *samples)
    return table.scoring.rank(meetings, by, assumed.range)


def _samples(
    sources: list[Source],
    rows: dict[str, Standing],
    by: Measure | None,
    among: tuple[str, ...],
    status: str,
) -> list[Samples]:
    """The samples of the rows with one status, in meetings whose sides are all `among` these."""
    metric = by.metric if by else "score"
    meetings = [
        {
            id: np.where(source.counted, outcomes[metric], np.nan)
            for id, outcomes in source.outcomes.items()
            if rows[id].status == status
        }
        for source in sources
        if all(rows[id].status in among for id in source.outcomes)
    ]
    if sources and not sources[0].run.format.sides_meet:
        # Sides that played apart had the same seeds and company, so they compare as if they met.
        meetings = [{id: sample for each in meetings for id, sample in each.items()}]
    return [each for each in meetings if each]


def _enter_values(rows: dict[str, Standing], ids: list[str], estimates: Estimates) -> None:
    for id, value, lower, upper in zip(ids, estimates.values, *estimates.intervals(), strict=True):
        rows[id] = replace(rows[id], value=finite(value), lower=finite(lower), upper=finite(upper))


def _comparisons(rows: list[Standing], estimates: Estimates) -> Iterator[HeadToHead]:
    """A table of 1,000 has half a million, so their figures are read in bulk."""
    order = np.argsort(-estimates.values, kind="stable")
    pairs = tuple(order[each] for each in np.triu_indices(len(order), 1))
    figures = (each[pairs] for each in (*estimates.differences, estimates.beats()))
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


def _cautions(
    store: Store,
    table: Table,
    sources: list[Source],
    rows: dict[str, Standing],
    outcomes: dict[str, Outcomes],
    by: Measure | None,
) -> Iterator[str]:
    run = table.runs[-1]
    if run.details.dropped:
        yield (
            f"These are the last of {len(run.details.dropped) + len(rows):,} sides. Being chosen"
            " flatters their scores, and the winner's most: confirm it on validation seeds."
        )
    if by and run.format.sides_meet:
        ranked = {id for id, row in rows.items() if row.rank}
        meetings = (sorted(it.outcomes) for it in sources if ranked.issuperset(it.outcomes))
        met = {pair for ids in meetings for pair in itertools.combinations(ids, 2)}
        if len(met) < math.comb(len(ranked), 2):
            yield (
                "Not every pair of sides met, so their scores were made against different"
                " opponents. Compare only sides that had the same ones."
            )
    yield from dict.fromkeys(text for each in table.runs for text in unlisted_files(store, each))
    for id, row in rows.items():
        yield from unused_work(run, table.rows[id], row.label, row.work_per_move)
    samples = [outcomes[id][by.metric] for id, row in rows.items() if row.rank] if by else []
    if by and by.recipe.name == "mean" and any(map(is_mostly_tied, samples)):
        yield assumption_text(by.metric, assumed_range(run, by.metric, *samples))
    if (model := run.details.adjuster) and not run.details.luck_fit:
        wider = [id for id, it in outcomes.items() if spread(it[ADJUSTED]) > spread(it["score"])]
        if wider:
            yield widening_warning(model, ", ".join(rows[id].label for id in wider))
        both = [(it["score"], it[ADJUSTED]) for id, it in outcomes.items() if rows[id].rank]
        yield from fit_would_help(
            [it for _, it in both], [fitted(raw, raw - it) for raw, it in both]
        )


def _note(store: Store, table: Table, run: Run, rows: dict[str, Standing]) -> RunNote:
    verdict, gates = store.runs.verdict(run.row.id), []
    if verdict and run.row.kind == "match":
        gates = msgspec.json.decode(verdict.document, type=MatchSummary).gates
    sides = [(side, rows.get(table.id_of(side))) for side in run.details.sides]
    return RunNote(
        run=run.row.name,
        kind=run.row.kind,
        registered=run.row.created,
        policies=[row.policy if row else side.title for side, row in sides],
        labels=[row.label if row else side.title for side, row in sides],
        verdict=verdict.verdict if verdict else "unfinished",
        evidence=run.details.evidence.label,
        trust_work=run.registration.trust_work,
        gates=gates,
    )
