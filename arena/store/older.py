"""All reading of formats 1 and 2. Their rows stay as they are, and are read in today's shape."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import msgspec
from sqlite_utils import Database

from arena.play.records import Luck, Record, SeatRecord, checksum

Document = dict[str, Any]

GAMES, LUCK = "games_2", "luck_2"
GAME_COLUMNS = """
    seed, score, moves, "end", moves_0, work_0, work_1, seconds_0, seconds_1, metrics, actions,
    work_used, opening, seats, notes, seal
"""
LUCK_COLUMNS = f"""
    seed, points, seconds, seal,
    (SELECT actions FROM {GAMES} AS own WHERE own.lineup = :lineup AND own.seed = games.seed)
"""
_OWN = "printf('$[%d].', seated.key)"
# For the view. A game of the short form has no `seats`, and two seats at the most.
SEAT_FIGURES = f"""
    CASE WHEN seated.key = 0 THEN score WHEN seats IS NULL THEN 1 - score
        ELSE json_extract(seats, {_OWN} || 'score') END AS score,
    CASE seated.key WHEN 0 THEN work_0 WHEN 1 THEN work_1
        ELSE json_extract(seats, {_OWN} || 'work') END AS work,
    CASE seated.key WHEN 0 THEN seconds_0 WHEN 1 THEN seconds_1
        ELSE json_extract(seats, {_OWN} || 'seconds') END AS seconds,
    coalesce(json_patch(metrics, json_extract(seats, {_OWN} || 'metrics')), metrics) AS metrics
"""
_RUNS = """
SELECT id, parent, kind, document, details, runs.created
FROM runs JOIN registrations ON hash = registration
"""
_PARTICIPANTS = ("game", "policies", "field", "score_range", "luck_model", "luck_fit")
_TERMS = ("gates", "objectives", "sprt", "trust_work", "games_each", "round", "imported")
_KNOWN = ("evidence", "candidates_tried", "earlier_confirmations", "predecessor", "warnings")


def record_of(row: Sequence[Any], key: str, seats: int) -> Record:
    """From GAME_COLUMNS. It has today's seal only if its own seal holds."""
    seed, score, moves, end, turns, work, other_work, seconds, other_seconds = row[:9]
    metrics, actions, work_used, opening, by_seat, notes, seal = row[9:]
    if by_seat is None:
        late = end == "time"
        records = [
            SeatRecord(score, turns, seconds, work, late and score == 0),
            SeatRecord(1 - score, moves - turns, other_seconds, other_work, late and score == 1),
        ][:seats]
    else:
        records = [SeatRecord(**each) for each in msgspec.json.decode(by_seat)]
    record = Record(
        seed=seed,
        moves=moves,
        end=end,
        seats=records,
        metrics=metrics,
        actions=actions,
        work_used=work_used,
        opening=opening,
        notes=notes,
    )
    content: tuple[object, ...] = (key, row[:13])
    if by_seat is not None or notes is not None:
        content = (2, *content, by_seat, notes)
    record.seal = record.sealed(key) if checksum(content) == seal else b"altered"
    return record


def luck_of(row: Sequence[Any], key: str, model: str) -> Luck:
    """From LUCK_COLUMNS, in the same way."""
    seed, points, seconds, seal, actions = row
    luck, holds = Luck([points], seconds), checksum((actions, model, seed, points, seconds)) == seal
    luck.seal = luck.sealed(seed, key, model) if holds else b"altered"
    return luck


def is_short_form(db: Database, lineup: int) -> bool:
    """Methods 1 and 2 guessed at repeated games only in such a lineup."""
    query = f"SELECT seats IS NULL FROM {GAMES} WHERE lineup = ? ORDER BY seed LIMIT 1"
    return all(short for (short,) in db.execute(query, (lineup,)))


def index_runs(db: Database) -> None:
    """Gives each older run the rows that format 3 has beside a run."""
    listed: dict[tuple[int, int], int] = {}  # by root and lineup: the seeds of a halving's rounds
    for row in list(db.query(f"{_RUNS} ORDER BY id")):
        run, root = row["id"], row["parent"] or row["id"]
        document, details = json.loads(row["document"]), json.loads(row["details"])
        format = 2 if "role" in details["policies"][0] else 1
        part = _participants(row["kind"], document, details)
        db.table("run_facts").insert(
            {
                "run": run,
                "format": format,
                "root": root,
                "step": document.get("stage", [None, None])[1],
                "title": _title(row["kind"], details),
                "game": part["game"]["label"],
                "cohort": details.get("cohort", ""),
                "luck_model": (part.get("luck_model") or {}).get("fingerprint"),
                "luck_fit": part.get("luck_fit", False),
            }
        )
        sides = (_side_row(run, place, side) for place, side in enumerate(part["policies"]))
        db.conn.executemany(f"INSERT INTO run_sides VALUES ({'?, ' * 9}NULL, NULL, NULL)", sides)
        query = "SELECT slot, lineup, policy_0, policy_1, policies FROM run_lineups WHERE run = ?"
        seatings = []
        for slot, lineup, *first_two, policies in db.execute(query, (run,)).fetchall():
            policies = policies or json.dumps([each for each in first_two if each is not None])
            repeated = listed.get((root, lineup), 0) if "round" in document else 0
            seatings.append((run, slot, lineup, policies, repeated))
        db.conn.executemany("INSERT INTO seatings VALUES (?, ?, ?, ?, ?)", seatings)
        if "round" in document:
            listed |= {(root, each[2]): _count(document["seeds"]) for each in seatings}
        if row["parent"] is None:
            roster = document.get("edition", {}).get("roster")
            request = {"id": run, "run": run, "roster": roster, "created": row["created"]}
            db.table("requests").insert(request)


def _side_row(run: int, place: int, side: Document) -> tuple[object, ...]:
    title, group = _name(side), side.get("group")
    member = title.removeprefix(f"{group}/") if group else None
    terms = side["label"], side["fingerprint"], side["role"], side.get("odds", 1.0)
    return run, place, title, group or title, member, *terms


def documents_of(db: Database, run: int) -> tuple[Document, Document]:
    """A run's registration and details, as format 3 would have them."""
    row = next(db.query(f"{_RUNS} WHERE id = ?", (run,)))
    kind, document, details = row["kind"], json.loads(row["document"]), json.loads(row["details"])
    steps = db.query(f"{_RUNS} WHERE parent = ? ORDER BY id", (run,))
    designs = [
        _played(it["kind"], json.loads(it["document"]), json.loads(it["details"]))
        for it in (steps if kind in ("comparison", "halving") else ())
    ]
    if kind in _PROCEDURES:
        part = _participants(kind, document, details)
        design, plan = _PROCEDURES[kind](document, details, part, designs)
    else:
        design, plan = _played(kind, document, details), {}
    known = _some(details, _KNOWN) | {"design": design, "home": details["game"]["recipe"]["cwd"]}
    return {"seeds": [] if kind in _PROCEDURES else document["seeds"], "plan": plan}, known


def fingerprints_agree(document: Document, details: Document) -> bool:
    """Whether a run's own registration has the fingerprints of its details."""
    model = details.get("luck_model") or {}
    known = [it["fingerprint"] for it in (details["game"], *details["policies"])]
    registered = [document["game"], *document["policies"]]
    return registered == known and document.get("luck_model") == model.get("fingerprint")


def _played(kind: str, document: Document, details: Document) -> Document:
    part = _participants(kind, document, details) | _some(
        document, ("limits", "gauntlet", "tables")
    )
    part["seeds"] = _seed_request(details["cohort"], document["seeds"], details["seeds_asked"])
    return {
        "parts": [part],
        "paired": kind == "match",
        "roster": document.get("edition", {}).get("roster"),
        **_some(document, _TERMS),
        **_some(details, ("absent", "dropped")),
    }


def _comparison(
    document: Document, details: Document, part: Document, steps: list[Document]
) -> tuple[Document, Document]:
    parts = [each["parts"][0] for each in steps] or [_unplayed(part, details)]
    for each, own in zip(parts, document["parts"], strict=False):
        each |= _some(own, ("name", "low", "high")) if document["suite"] else {}
    design = (steps[0] if steps else {}) | _some(document, ("gates", "objectives"))
    return design | {"parts": parts, "pooled": True, "paired": document["contest"] == "match"}, {}


def _halving(
    document: Document, details: Document, part: Document, steps: list[Document]
) -> tuple[Document, Document]:
    design = steps[0] if steps else {"parts": [_unplayed(part, details)]}
    spans = steps[-1]["parts"][0]["seeds"]["pool"]["spans"] if steps else []
    seeds = _seed_request(details["cohort"], spans, document["rounds"][-1][1])
    whole = design | {"parts": [design["parts"][0] | {"seeds": seeds}], "round": None}
    return whole, {"rounds": document["rounds"]}


def _study(
    document: Document, details: Document, part: Document, steps: list[Document]
) -> tuple[Document, Document]:
    stages = [it | {"seeds": [it["draw"]], "limits": [it["limits"]]} for it in document["stages"]]
    first = {"seeds": stages[0]["seeds"][0], "limits": stages[0]["limits"][0]}
    return {"parts": [part | first]}, {"hypothesis": document["hypothesis"], "stages": stages}


def _tuning(
    document: Document, details: Document, part: Document, steps: list[Document]
) -> tuple[Document, Document]:
    seeds = _seed_request(details["cohort"], document["seeds"], _count(document["seeds"]))
    plan = _some(document, ("objective", "constraints", "objectives"))
    plan |= dict(zip(("games", "generations", "population"), document["sizes"], strict=True))
    plan |= {"ranges": document["knobs"], "method": document.get("search", "cem")}
    whole = part | {"seeds": seeds, "limits": document["limits"]}
    return {"parts": [whole], "trust_work": document["trust_work"]}, plan


_PROCEDURES = {"comparison": _comparison, "halving": _halving, "study": _study, "tuning": _tuning}


def _unplayed(part: Document, details: Document) -> Document:
    """For a run that was cut off before its first step, which would have had its terms."""
    limits = {"max_moves": part["game"]["max_moves"]}
    return part | {"seeds": _seed_request(details["cohort"], [], 0), "limits": limits}


def _participants(kind: str, document: Document, details: Document) -> Document:
    """Format 1 recorded no scoring and no roles. Only a stage listed its baseline first."""
    part, game = _some(details, _PARTICIPANTS), details["game"]
    scoring = game.get("scoring") or ("outcome" if game["seats"] == 2 else "points")
    limits = [0.0, 1.0] if scoring == "outcome" else game.get("score_range")
    part["game"] = game | {"scoring": scoring, "score_range": limits}
    if "role" not in part["policies"][0]:
        baseline = len(part["policies"]) - 1 if kind != "tournament" else 0
        open_field = kind == "tournament" and "stage" not in document
        for place, side in enumerate(part["policies"]):
            role = "baseline" if place == baseline else "candidate"
            side["role"] = "entrant" if open_field else role
    return part


def _title(kind: str, details: Document) -> str:
    names = (_name(it) for it in details["policies"] if it.get("role") != "field")
    return details.get("title") or (" vs " if kind == "match" else ", ").join(names)


def _name(side: Document) -> str:
    return str(side.get("name") or side["label"])


def _seed_request(label: str, spans: list[list[int]], count: int) -> Document:
    return {"label": label, "pool": {"spans": spans}, "count": count, "open": False}


def _count(spans: list[list[int]]) -> int:
    return sum(count for _, count in spans)


def _some(document: Document, keys: Sequence[str]) -> Document:
    return {key: document[key] for key in keys if key in document}
