"""Copies one run, with its steps and their games, into a store of its own."""

from __future__ import annotations

from collections.abc import Collection

from msgspec.structs import replace

from arena.store import older
from arena.store.games import Selection
from arena.store.migrations import FORMAT
from arena.store.store import Store

_RUNS = "(SELECT run FROM run_facts WHERE root = :root)"
_LINEUPS = f"(SELECT lineup FROM seatings WHERE run IN {_RUNS})"
_POLICIES = f"(SELECT fingerprint FROM run_sides WHERE run IN {_RUNS})"
_OF_RUNS = (
    "run_facts",
    "run_sides",
    "run_seeds",
    "spending",
    "retries",
    "verdicts",
    "verdict_seals",
)
# In an order in which every row finds those that it refers to.
_BEFORE_LINEUPS = {
    "registrations": f"hash IN (SELECT registration FROM runs WHERE id IN {_RUNS})",
    "runs": f"id IN {_RUNS}",
    **dict.fromkeys(_OF_RUNS, f"run IN {_RUNS}"),
    "frozen": f"fingerprint IN {_POLICIES}",
    "imported_scores": f"fingerprint IN {_POLICIES}",
    "cohorts": f"family IN (SELECT family FROM runs WHERE id IN {_RUNS})",
}
_AFTER_LINEUPS = {
    **dict.fromkeys(("seatings", "run_lineups", "failures"), f"run IN {_RUNS}"),
    "inputs": f"lineup IN {_LINEUPS}",
}
_IN_COHORT = """
SELECT games.* FROM run_seeds CROSS JOIN {table} AS games
    ON lineup = :lineup AND seed BETWEEN first AND first + count - 1
WHERE run = :run AND purpose = 'play' AND position + seed - first < :used {only}
"""


def extract(source: Store, target: Store, root: int, selections: Collection[Selection]) -> None:
    """Rows keep their ids, which their seals cover. Other runs leave no row of their own."""
    with target.writing():
        for table, condition in _BEFORE_LINEUPS.items():
            _copy(source, target, table, f"SELECT * FROM {table} WHERE {condition}", root=root)
        # A lineup belongs to the run that first had it, which may be staying behind.
        query = f"""
            SELECT id, key, shared, min(seatings.run) AS run FROM lineups
            JOIN seatings ON lineup = id WHERE seatings.run IN {_RUNS} GROUP BY id
        """
        _copy(source, target, "lineups", query, root=root)
        for table, condition in _AFTER_LINEUPS.items():
            _copy(source, target, table, f"SELECT * FROM {table} WHERE {condition}", root=root)
        target.runs.add_request(root, None, None)
        for selection in selections:
            _copy_games(source, target, selection, source.runs.get(root).format < FORMAT)
        used = [id for (id,) in target.db.execute("SELECT DISTINCT machine FROM games") if id]
        _copy(
            source,
            target,
            "machines",
            f"SELECT * FROM machines WHERE id IN ({', '.join(map(str, used))})",
        )


def _copy_games(source: Store, target: Store, selection: Selection, is_older_run: bool) -> None:
    """Games of an older format stay so for a run of that format, and are otherwise converted."""
    lineup = selection.lineup
    if lineup.is_older and not is_older_run:
        records = [record for _, record in source.games.records(selection)]
        target.games.add(replace(selection, lineup=replace(lineup, is_older=False)), records)
        return
    values = {
        "run": selection.run,
        "lineup": lineup.id,
        "used": selection.used,
        "model": selection.model,
    }
    for table in ("games", older.GAMES, "luck", older.LUCK):
        only = "AND model = :model" * (table in ("luck", older.LUCK))
        _copy(source, target, table, _IN_COHORT.format(table=table, only=only), **values)


def _copy(source: Store, target: Store, table: str, query: str, **values: object) -> None:
    """A game that several steps share is copied once."""
    cursor = source.db.conn.execute(query, values)
    columns = [each[0] for each in cursor.description]
    key = [each for each in ("lineup", "model", "seed") if each in columns]
    while rows := cursor.fetchmany(10_000):
        if "seed" in key and table != "failures":
            target.insert_missing(table, columns, key, rows)
        else:
            target.insert_many(table, columns, rows)
