"""The leaderboard as blocks and as flat rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from arena.design.sides import Absent
from arena.judging.rows import Standing, Standings
from arena.play.games import ADJUSTED
from arena.report import suites
from arena.report.charges import charge_grids
from arena.report.document import (
    Block,
    Code,
    Grid,
    Heading,
    Line,
    counted,
    interval,
    milliseconds,
    number,
)
from arena.report.history import change_cells, changes_of
from arena.report.match import legend_blocks, measured_text, setting_text, work_text
from arena.report.suites import about_text, suite_grids

_SETTING_COLUMNS = ("game", "cohort", "seeds", "max_moves", "budget", "luck_model")
# Columns keep their places, so those that came later go last.
_LATER, _LATEST = map(Standing.__struct_fields__.index, ("id", "worst_score"))
CSV_COLUMNS = (
    *Standing.__struct_fields__[:_LATER],
    "by",
    *_SETTING_COLUMNS,
    *Standing.__struct_fields__[_LATER:_LATEST],
    "format",
    "field",
    *Standing.__struct_fields__[_LATEST:],
    "error",
)
_ALL_PAIRS_UP_TO = 4
_CROSS_TABLE_UP_TO = 8
_SHOWN_ERROR_LINES = 6
METHOD = (
    "Intervals are two-sided 95%. The range of ranks and the differences are corrected for "
    "comparing every pair (Bonferroni)."
)


def standings_blocks(
    table: Standings, level: int = 2, legend: bool = True, roles: Mapping[str, str] = {}
) -> Iterator[Block]:
    """`roles` go by fingerprint, and are shown beside the labels."""
    yield Heading(setting_text(table.setting), level)
    if table.provisional:
        yield Line(provisional_text(table), "warning")
    yield history_grid(table) if table.history else _ranking(table, roles)
    yield from charge_grids((row.label, row.charges) for row in table.history or table.policies)
    yield from dropped_blocks(table)
    if table.absent:
        yield Heading("Could not be built or loaded", 3)
    for side in table.absent:
        yield Line(absent_text(side), "warning")
        yield Code("\n".join(side.error.splitlines()[:_SHOWN_ERROR_LINES]))
    if not table.history:
        yield from _comparisons(table, legend)
    if gates := [(run, gate) for run in table.runs for gate in run.gates]:
        rows = [
            [run.run, " vs ".join(run.labels), gate.gate, measured_text(gate), gate.verdict]
            for run, gate in gates
        ]
        yield Grid(["run", "match", "gate", "measured", "result"], rows, "lllll")
    runs = ", ".join(f"{run.run} ({run.evidence})" for run in table.runs)
    yield Line(f"{method_text(table)} Runs: {runs}.", "quiet")
    yield from (Line(warning, "warning") for warning in table.warnings)
    if any(run.trust_work for run in table.runs):
        yield Line("The budget audit's timing check was skipped with --trust-work.", "warning")


def _comparisons(table: Standings, legend: bool) -> Iterator[Block]:
    if legend:
        yield from legend_blocks(table.policies)
    if table.suite:
        yield from suite_grids(table, table.suite)
    if cross := cross_grid(table, _CROSS_TABLE_UP_TO):
        yield cross
    if table.head_to_head:
        yield _head_to_head(table)


def history_grid(table: Standings) -> Grid:
    changes = changes_of(table)
    rows = [
        [
            row.label,
            number(row.value),
            interval(row.value, row.lower, row.upper),
            *change_cells(changes.get(row.id)),
            number(row.games),
            number(row.members) if row.members > 1 else "",
            row.subject or "",
            "; ".join(notes_of(row)),
        ]
        for row in table.history
    ]
    columns = ["version", suites.by_text(table), "95% interval", "change", "", "games", "runs"]
    return Grid([*columns, "subject", "notes"], rows, "lrrrlrrll", spare=("games",))


def absent_text(side: Absent) -> str:
    subject = f": {side.commit.subject}" if side.commit else ""
    return (
        side.name
        + subject
        + " (its last working version plays)" * (side.status == "earlier version")
    )


def unplayed(table: Standings) -> list[tuple[str, str]]:
    """The name and the status of each side that has no row of figures."""
    absent = [(it.name, it.status) for it in table.absent if it.status != "earlier version"]
    return [*((it.label, f"dropped in round {it.round}") for it in table.dropped), *absent]


def _ranking(table: Standings, roles: Mapping[str, str]) -> Grid:
    raw = [raw_score_title(table)] if shows_raw_score(table) else []
    results = ["won", "drawn", "lost", "score"] if shows_results(table) else []
    worst = ["worst", "against"] if shows_worst(table) else []
    costs = ["games", "work/move", "ms/move"]
    columns = [
        "#",
        "range",
        "policy",
        suites.by_text(table),
        "95% interval",
        *raw,
        *results,
        *worst,
        *costs,
    ]
    rows = [_cells(row, bool(raw), bool(results), bool(worst)) for row in table.policies]
    for cells, row in zip(rows, table.policies, strict=True):
        cells[2] += f" ({roles[row.fingerprint]})" if row.fingerprint in roles else ""
    return Grid(
        [*columns, "fingerprint", "evidence", "notes"],
        rows,
        f"rrlrr{'r' * len(raw + results)}{'rl' * bool(worst)}rrrlll",
        spare=(
            "fingerprint",
            "evidence",
            "work/move",
            "games",
            "ms/move",
            *worst[::-1],
            *results[:3],
        ),
    )


def method_text(table: Standings) -> str:
    text = f"This is about {about_text(table)}. {suites.METHOD}" if table.suite else METHOD
    if table.suite and table.suite.normalised:
        text = f"{suites.normalised_text(table.suite)} {text}"
    if table.by == "Elo" and table.setting.luck_model and not table.suite:
        text += " The ratings have luck taken out, and the results beside them do not."
    if table.dropped:
        sides = len(table.dropped) + len(table.policies)
        text += f" They allow for these sides being the last of {sides:,}."
    if table.anchor:
        name, elo = table.anchor
        return f"{name} is set to {elo:g}. Intervals are of distances from the mean. {text}"
    return text


def provisional_text(table: Standings) -> str:
    if run := next((each for each in table.runs if each.thresholds), None):
        return (
            f"Provisional standings: the sequential test of run {run.run} has not stopped. Its LLR"
            f" is {run.llr:+.2f} ({', '.join(f'{each:.2f}' for each in run.thresholds or ())})."
        )
    waiting = sorted((row for row in table.policies if row.missing), key=lambda row: -row.missing)
    names = ", ".join(row.label for row in waiting[:5]) + " and others" * bool(waiting[5:])
    left = counted(table.games_left, "game")
    return f"Provisional standings: {left} still to be played{f', by {names}' if names else ''}."


def shows_raw_score(table: Standings) -> bool:
    """An adjusted or fitted score is never shown without the real one."""
    return ADJUSTED in table.by or table.fitted


def raw_score_title(table: Standings) -> str:
    return "scored" if table.fitted else "mean(score)"


def dropped_blocks(table: Standings) -> list[Block]:
    rows = [[it.label, str(it.round), number(it.seeds), number(it.value)] for it in table.dropped]
    grid = Grid(["dropped", "in round", "seeds", "value then"], rows, "lrrr")
    return [Heading("Dropped in earlier rounds", 3), grid] if rows else []


def shows_results(table: Standings) -> bool:
    return any(row.wins is not None for row in table.policies)


def score_text(row: Standing) -> str:
    return "-" if row.mean_score is None else f"{row.mean_score:.1%}"


def cross_grid(table: Standings, most: int) -> Grid | None:
    """Each row's results against each column. It is of no use with two sides, or with too many."""
    rows = table.ranked
    if not (table.cross_table and 2 < len(rows) <= most):
        return None
    cells = {}
    for each in table.cross_table:
        own, other = number(each.mean_score), number(each.other_mean_score)
        if each.wins is not None and table.setting.seats == 2:
            own = f"+{each.wins} ={each.draws} -{each.losses}"
            other = f"+{each.other_wins} ={each.other_draws} -{each.other_losses}"
        cells[each.id, each.other_id], cells[each.other_id, each.id] = own, other
    return Grid(
        ["cross-table", *(str(place) for place in range(1, len(rows) + 1))],
        [
            [f"{place} {row.label}", *(cells.get((row.id, it.id), "·") for it in rows)]
            for place, row in enumerate(rows, 1)
        ],
        "l" + "r" * len(rows),
    )


def shows_worst(table: Standings) -> bool:
    """With one opponent each, the worst result is the only one."""
    return sum(row.worst_opponent is not None for row in table.policies) > 2


def rank_range(row: Standing) -> str:
    if row.rank is None:
        return "-"
    return (
        str(row.best_rank)
        if row.best_rank == row.worst_rank
        else f"{row.best_rank}–{row.worst_rank}"
    )


def notes_of(row: Standing) -> list[str]:
    notes = {
        "reads hidden state": row.reads_hidden,
        f"imported from {row.imported}": row.imported,
        "an earlier version": row.earlier_version,
        f"not ranked: {row.status}": row.status not in ("ranked", "reads_hidden"),
        f"{counted(row.missing, 'game')} missing": row.missing,
        counted(row.failure_count, "failure"): row.failure_count > row.forfeits + row.retries,
        counted(row.forfeits, "forfeit"): row.forfeits,
        counted(row.retries, "retry", "retries"): row.retries,
        f"{row.time_losses:,} lost on time": row.time_losses,
        f"{row.capped:,} capped": row.capped,
        f"identical to {', '.join(row.identical_to)}": row.identical_to,
    }
    return [note for note, applies in notes.items() if applies] + [
        f"gates: {each}" for each in row.verdicts
    ]


def _cells(row: Standing, raw: bool, results: bool, worst: bool) -> list[str]:
    return [
        number(row.rank),
        rank_range(row),
        row.label,
        number(row.value),
        interval(row.value, row.lower, row.upper),
        *([number(row.mean_score)] if raw else []),
        *([*map(number, (row.wins, row.draws, row.losses)), score_text(row)] if results else []),
        *([number(row.worst_score), row.worst_opponent or ""] if worst else []),
        number(row.games),
        work_text(row.metered, row.work_per_move),
        milliseconds(row.ms_per_move),
        row.fingerprint[:12],
        row.evidence,
        "; ".join(notes_of(row)),
    ]


def _head_to_head(table: Standings) -> Grid:
    """Every pair while they are few; otherwise each policy against the next."""
    labels = {row.id: row.label for row in table.policies if row.rank}
    pairs = table.head_to_head
    if len(labels) > _ALL_PAIRS_UP_TO:
        pairs = list({pair.id: pair for pair in reversed(pairs)}.values())[::-1]
    rows = [
        [
            labels[pair.id],
            labels[pair.other_id],
            number(pair.difference, signed=True),
            interval(pair.difference, pair.lower, pair.upper, signed=True),
            "better" if pair.significant else "unresolved",
        ]
        for pair in pairs
    ]
    return Grid(["policy", "against", "difference", "corrected interval", ""], rows, "llrrl")


def flat_rows(tables: Sequence[Standings]) -> Iterator[dict[str, object]]:
    for table in tables:
        setting = msgspec.structs.asdict(table.setting)
        shared = {name: setting[name] for name in (*_SETTING_COLUMNS, "format", "field")}
        shared |= {"by": table.by}
        errors = {side.name: side.error for side in table.absent}
        for row in table.history or table.policies:
            own = {"verdicts": " ".join(row.verdicts), "error": errors.get(row.policy)}
            yield msgspec.structs.asdict(row) | shared | own
        for name, status in unplayed(table):
            own = {"policy": name, "label": name, "status": status, "error": errors.get(name)}
            own |= {"entry": next((it.entry for it in table.absent if it.name == name), None)}
            yield dict.fromkeys(CSV_COLUMNS) | shared | own
