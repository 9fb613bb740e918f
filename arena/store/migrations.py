"""The schema, as numbered steps. A released step is never edited: add another."""

from collections.abc import Sequence

from msgspec import Struct

APPLICATION_ID = int.from_bytes(b"ARNA")

_TABLES = {
    "frozen": """(
        name TEXT PRIMARY KEY,
        kind TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        spec TEXT NOT NULL,
        recipe TEXT NOT NULL,
        created TEXT NOT NULL
    )""",
    "cohorts": """(
        family TEXT NOT NULL,
        name TEXT NOT NULL,
        role TEXT NOT NULL,
        seeds TEXT NOT NULL,
        created TEXT NOT NULL,
        PRIMARY KEY (family, name)
    )""",
    "registrations": """(
        hash TEXT PRIMARY KEY,
        kind TEXT NOT NULL,
        document TEXT NOT NULL,
        created TEXT NOT NULL
    )""",
    "runs": """(
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        registration TEXT NOT NULL REFERENCES registrations,
        attempt INTEGER NOT NULL,
        request TEXT NOT NULL,
        family TEXT NOT NULL,
        parent INTEGER REFERENCES runs,
        details TEXT NOT NULL,
        created TEXT NOT NULL,
        arena_version TEXT NOT NULL,
        seal TEXT NOT NULL,
        UNIQUE (registration, attempt)
    )""",
    "run_seeds": """(
        run INTEGER NOT NULL REFERENCES runs,
        purpose TEXT NOT NULL,
        position INTEGER NOT NULL,
        first INTEGER NOT NULL,
        count INTEGER NOT NULL,
        PRIMARY KEY (run, purpose, position)
    ) WITHOUT ROWID""",
    "lineups": """(
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL,
        shared INTEGER NOT NULL,
        run INTEGER NOT NULL REFERENCES runs
    )""",
    "run_lineups": """(
        run INTEGER NOT NULL REFERENCES runs,
        slot INTEGER NOT NULL,
        lineup INTEGER NOT NULL REFERENCES lineups,
        policy_0 INTEGER NOT NULL,
        policy_1 INTEGER,
        PRIMARY KEY (run, slot)
    ) WITHOUT ROWID""",
    "games": """(
        lineup INTEGER NOT NULL REFERENCES lineups,
        seed INTEGER NOT NULL,
        score REAL NOT NULL,
        moves INTEGER NOT NULL,
        "end" TEXT NOT NULL,
        moves_0 INTEGER NOT NULL,
        work_0 INTEGER,
        work_1 INTEGER,
        seconds_0 REAL NOT NULL,
        seconds_1 REAL NOT NULL,
        metrics TEXT NOT NULL,
        actions BLOB NOT NULL,
        work_used BLOB,
        opening TEXT,
        seal BLOB NOT NULL,
        PRIMARY KEY (lineup, seed)
    ) WITHOUT ROWID""",
    "luck": """(
        lineup INTEGER NOT NULL,
        model TEXT NOT NULL,
        seed INTEGER NOT NULL,
        points REAL NOT NULL,
        seconds REAL NOT NULL,
        seal BLOB NOT NULL,
        PRIMARY KEY (lineup, model, seed),
        FOREIGN KEY (lineup, seed) REFERENCES games
    ) WITHOUT ROWID""",
    "failures": """(
        id INTEGER PRIMARY KEY,
        run INTEGER NOT NULL REFERENCES runs,
        round INTEGER NOT NULL,
        lineup INTEGER REFERENCES lineups,
        policy INTEGER,
        seed INTEGER,
        move INTEGER NOT NULL,
        kind TEXT NOT NULL,
        message TEXT NOT NULL,
        detail TEXT NOT NULL,
        command TEXT NOT NULL,
        retried INTEGER NOT NULL,
        created TEXT NOT NULL
    )""",
    "retries": """(
        run INTEGER NOT NULL REFERENCES runs,
        round INTEGER NOT NULL,
        created TEXT NOT NULL,
        PRIMARY KEY (run, round)
    )""",
    "verdicts": """(
        run INTEGER NOT NULL REFERENCES runs,
        round INTEGER NOT NULL,
        verdict TEXT NOT NULL,
        seeds_used INTEGER,
        document TEXT NOT NULL,
        created TEXT NOT NULL,
        arena_version TEXT NOT NULL,
        PRIMARY KEY (run, round)
    )""",
}

_RUN_SUMMARY = """
CREATE VIEW run_summary AS
SELECT runs.id, runs.name AS run, registrations.kind, runs.created AS registered,
    json_extract(runs.details, '$.game.label') AS game,
    json_extract(runs.details, '$.cohort') AS cohort,
    json_extract(runs.details, '$.evidence.label') AS evidence,
    verdicts.verdict, verdicts.seeds_used, verdicts.document AS result,
    (SELECT count(*) FROM failures WHERE failures.run = runs.id) AS failure_count
FROM runs
JOIN registrations ON registrations.hash = runs.registration
LEFT JOIN verdicts ON verdicts.run = runs.id
    AND verdicts.round = (SELECT count(*) FROM retries WHERE retries.run = runs.id)
"""

# No newer syntax, since clusters often have an old SQLite. The LIMIT has `sides` worked out once.
_RUN_GAMES = """
CREATE VIEW run_games AS
WITH seats (run, lineup, seat, entry) AS (
    SELECT run, lineup, 0, policy_0 FROM run_lineups
    UNION ALL
    SELECT run, lineup, 1, policy_1 FROM run_lineups WHERE policy_1 IS NOT NULL
),
sides AS (
    SELECT run_summary.id, run_summary.run, run_summary.seeds_used, lineup, seat,
        json_extract(details, printf('$.policies[%d].label', entry)) AS policy,
        json_extract(details, printf('$.policies[%d].fingerprint', entry)) AS fingerprint,
        json_extract(details, '$.luck_model.fingerprint') AS model
    FROM run_summary JOIN runs USING (id) JOIN seats ON seats.run = runs.id
    LIMIT -1
)
SELECT sides.run, policy, fingerprint, seat, seed,
    CASE seat WHEN 0 THEN score ELSE 1 - score END AS score,
    moves,
    CASE seat WHEN 0 THEN work_0 ELSE work_1 END AS work,
    CASE seat WHEN 0 THEN seconds_0 ELSE seconds_1 END AS seconds,
    "end", metrics,
    score - (
        SELECT points FROM luck
        WHERE luck.lineup = games.lineup AND luck.model = sides.model AND luck.seed = games.seed
    ) AS adjusted_score
FROM sides
CROSS JOIN run_seeds ON run_seeds.run = sides.id AND purpose = 'play'
CROSS JOIN games ON games.lineup = sides.lineup AND seed BETWEEN first AND first + count - 1
WHERE seeds_used IS NULL OR position + seed - first < seeds_used
"""


def _append_only(table: str) -> list[str]:
    return [
        f"CREATE TRIGGER {table}_no_{change.lower()} BEFORE {change} ON {table} "
        f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
        for change in ("UPDATE", "DELETE")
    ]


def _first_schema() -> list[str]:
    return [
        f"PRAGMA application_id = {APPLICATION_ID}",
        *(f"CREATE TABLE {name} {columns}" for name, columns in _TABLES.items()),
        "CREATE INDEX runs_by_request ON runs (request)",
        "CREATE INDEX lineups_by_key ON lineups (key)",
        "CREATE INDEX failures_by_run ON failures (run)",
        *(trigger for name in _TABLES for trigger in _append_only(name)),
        _RUN_SUMMARY,
        _RUN_GAMES,
    ]


# The policies of a row of run_lineups, as a JSON list.
SEATED = """coalesce(policies, CASE WHEN policy_1 IS NULL THEN json_array(policy_0)
    ELSE json_array(policy_0, policy_1) END)"""

# Format 1 recorded no roles. A match listed its baseline last, and a stage first.
_RUN_GAMES_OF_EVERY_SEAT = f"""
CREATE VIEW run_games AS
WITH listed AS (
    SELECT runs.id, runs.parent, each.key AS entry, each.value AS side,
        CASE WHEN json_extract(details, '$.luck_fit') THEN NULL
            ELSE json_extract(details, '$.luck_model.fingerprint') END AS model
    FROM runs, json_each(details, '$.policies') AS each
    LIMIT -1
),
sides AS (
    SELECT listed.id, run_summary.run, seeds_used, model, slot, lineup, seated.key AS seat,
        coalesce(json_extract(side, '$.name'), json_extract(side, '$.label')) AS policy,
        json_extract(side, '$.label') AS spec,
        json_extract(side, '$.fingerprint') AS fingerprint,
        coalesce(json_extract(side, '$.odds'), 1.0) AS odds,
        coalesce(json_extract(side, '$.role'), CASE
            WHEN kind = 'tournament' AND listed.parent IS NULL THEN 'entrant'
            WHEN entry = (kind = 'match') THEN 'baseline' ELSE 'candidate' END) AS role,
        printf('$[%d].', seated.key) AS own
    FROM run_summary
    CROSS JOIN run_lineups ON run_lineups.run = run_summary.id
    CROSS JOIN json_each({SEATED}) AS seated
    CROSS JOIN listed ON listed.id = run_summary.id AND entry = seated.value
    LIMIT -1
)
SELECT sides.run, policy, fingerprint, seat, seed,
    CASE WHEN seat = 0 THEN score WHEN seats IS NULL THEN 1 - score
        ELSE json_extract(seats, own || 'score') END AS score,
    moves,
    CASE seat WHEN 0 THEN work_0 WHEN 1 THEN work_1
        ELSE json_extract(seats, own || 'work') END AS work,
    CASE seat WHEN 0 THEN seconds_0 WHEN 1 THEN seconds_1
        ELSE json_extract(seats, own || 'seconds') END AS seconds,
    "end",
    coalesce(json_patch(metrics, json_extract(seats, own || 'metrics')), metrics) AS metrics,
    score - (
        SELECT points FROM luck
        WHERE luck.lineup = games.lineup AND luck.model = sides.model AND luck.seed = games.seed
    ) AS adjusted_score,
    slot AS seating, spec, role, odds
FROM sides
CROSS JOIN run_seeds ON run_seeds.run = sides.id AND purpose = 'play'
CROSS JOIN games ON games.lineup = sides.lineup AND seed BETWEEN first AND first + count - 1
WHERE seeds_used IS NULL OR position + seed - first < seeds_used
"""


class NewColumn(Struct, frozen=True):
    """Rows from before it read as `default`, whether or not their file has been upgraded."""

    table: str
    name: str
    type: str
    default: str = "NULL"

    def __str__(self) -> str:
        column = f"{self.name} {self.type} DEFAULT {self.default}"
        return f"ALTER TABLE main.{self.table} ADD COLUMN {column}"


class NewTable(Struct, frozen=True):
    """It reads as empty in a file that has not been upgraded."""

    name: str
    columns: str

    def __str__(self) -> str:
        return f"CREATE TABLE main.{self.name} {self.columns}"


# What a lineup's games used that no fingerprint covers: a `file`, or a `library`.
_INPUTS = NewTable(
    "inputs",
    """(
        lineup INTEGER NOT NULL REFERENCES lineups,
        fingerprint TEXT NOT NULL,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        version TEXT NOT NULL,
        PRIMARY KEY (lineup, fingerprint, kind, name, version)
    ) WITHOUT ROWID""",
)

_KEYS = {
    "frozen": ["rowid", "name"],
    "cohorts": ["rowid", "family name"],
    "registrations": ["rowid", "hash"],
    "runs": ["id", "name", "registration attempt"],
    "run_seeds": ["run purpose position"],
    "lineups": ["id"],
    "run_lineups": ["run slot"],
    "games": ["lineup seed"],
    "luck": ["lineup model seed"],
    "failures": ["id"],
    "retries": ["rowid", "run round"],
    "verdicts": ["rowid", "run round"],
    "inputs": ["lineup fingerprint kind name version"],
}


def _no_replace(table: str, keys: list[str]) -> str:
    """REPLACE deletes the row in its way without firing the trigger on deletes."""
    clashes = (" AND ".join(f"{name} = NEW.{name}" for name in key.split()) for key in keys)
    taken = " OR ".join(f"EXISTS (SELECT 1 FROM {table} WHERE {each})" for each in clashes)
    return (
        f"CREATE TRIGGER {table}_no_replace BEFORE INSERT ON {table} WHEN {taken} "
        f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
    )


Statement = str | NewColumn | NewTable


def _second_schema() -> list[Statement]:
    return [
        NewColumn("games", "seats", "TEXT"),
        NewColumn("games", "notes", "BLOB"),
        NewColumn("failures", "seat", "INTEGER"),
        NewColumn("failures", "forfeited", "INTEGER", default="0"),
        NewColumn("games", "played_by", "INTEGER"),  # a run; the seal does not cover it
        NewColumn("run_lineups", "policies", "TEXT"),
        NewColumn("verdicts", "method", "INTEGER", default="1"),
        _INPUTS,
        *_append_only("inputs"),
        "CREATE INDEX inputs_by_fingerprint ON inputs (fingerprint)",
        *(_no_replace(table, keys) for table, keys in _KEYS.items()),
        "DROP VIEW IF EXISTS main.run_games",
        _RUN_GAMES_OF_EVERY_SEAT,
    ]


# `PRAGMA user_version` counts the steps that a file has had.
MIGRATIONS: tuple[Sequence[Statement], ...] = (_first_schema(), _second_schema())
