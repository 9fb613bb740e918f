"""The comparison of the machines that played a run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from arena.judging.machines import FALSE_FLAGS, MachineRow
from arena.report.document import Block, Grid, Heading, Line, number


def machine_blocks(rows: Sequence[MachineRow]) -> Iterator[Block]:
    is_scaled = any(row.clock_scale != 1 for row in rows)
    if len(rows) < 2 and not is_scaled:
        return
    yield Heading("Machines", 3)
    for row in (each for each in rows if each.differs):
        what = {"scores": "scores differ from the others'", "faults": "games have more faults"}
        text = " and its ".join(what[each] for each in row.differs)
        yield Line(f"{row.name} stands out: its {text}. Check its load and its set-up.", "warning")
    cells = [
        [
            row.name,
            "differs" * bool(row.differs),
            number(row.games),
            "" if row.candidate_score is None else number(row.candidate_score),
            number(row.faults),
            "" if row.work_per_second is None else number(row.work_per_second),
            f"×{row.clock_scale:.2f}" * is_scaled,
            row.processor,
        ]
        for row in rows
    ]
    columns = ["machine", "", "games", "candidate's mean", "faults", "work a second", "time"]
    yield Grid([*columns, "processor"], cells, "llrrrrrl")
    if rows[1:]:
        text = f"Like machines have one flagged in at most {FALSE_FLAGS:.0%} of finished runs."
        yield Line(f"Each is compared with the rest on the same sides and seats. {text}", "quiet")
