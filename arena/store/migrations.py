"""The schema, as numbered steps. A released step is never edited: add another."""

from sqlite_utils import Database

from arena.store import older
from arena.store.views import VIEWS

APPLICATION_ID = int.from_bytes(b"ARNA")
AT_FAULT = "\"end\" IN ('forfeit', 'time')"  # of a game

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

# The columns that identify a row of each table of format 2.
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

# The tables of format 3, each with the columns that identify a row.
_THIRD_TABLES = {
    # Each game once, however many runs need it. `seats` is JSON: a SeatRecord for each seat.
    "games": (
        "lineup, seed",
        """lineup INTEGER NOT NULL REFERENCES lineups,
        seed INTEGER NOT NULL,
        moves INTEGER NOT NULL,
        "end" TEXT NOT NULL,
        seats TEXT NOT NULL,
        played_by INTEGER NOT NULL,
        seal BLOB NOT NULL,
        metrics TEXT NOT NULL,
        opening TEXT,
        actions BLOB NOT NULL,
        work_used BLOB,
        notes BLOB,
        machine INTEGER""",
    ),
    # `points` is JSON: a number for each seat.
    "luck": (
        "lineup, model, seed",
        """lineup INTEGER NOT NULL REFERENCES lineups,
        model TEXT NOT NULL,
        seed INTEGER NOT NULL,
        points TEXT NOT NULL,
        seconds REAL NOT NULL,
        seal BLOB NOT NULL""",
    ),
    # `policies` is JSON: a place in run_sides for each seat. The first `repeated` seeds' games
    # belong to an earlier step of the same run.
    "seatings": (
        "run, slot",
        """run INTEGER NOT NULL REFERENCES runs,
        slot INTEGER NOT NULL,
        lineup INTEGER NOT NULL REFERENCES lineups,
        policies TEXT NOT NULL,
        repeated INTEGER NOT NULL""",
    ),
    # These two hold what queries and views need of a run, so that none reads its documents.
    "run_facts": (
        "run",
        """run INTEGER NOT NULL REFERENCES runs,
        format INTEGER NOT NULL,
        root INTEGER NOT NULL REFERENCES runs,
        step TEXT,
        title TEXT NOT NULL,
        game TEXT NOT NULL,
        cohort TEXT NOT NULL,
        luck_model TEXT,
        luck_fit INTEGER NOT NULL""",
    ),
    "run_sides": (
        "run, place",
        """run INTEGER NOT NULL REFERENCES runs,
        place INTEGER NOT NULL,
        policy TEXT NOT NULL,
        side TEXT NOT NULL,
        member TEXT,
        spec TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        role TEXT NOT NULL,
        odds REAL NOT NULL,
        series TEXT,
        commit_id TEXT,
        subject TEXT""",
    ),
    # A row for each time that a run was asked for, after another one. `document` is the request.
    "requests": (
        "id",
        """id INTEGER NOT NULL,
        run INTEGER NOT NULL REFERENCES runs,
        roster TEXT,
        document TEXT,
        created TEXT NOT NULL""",
    ),
    # Of each policy that is only scores from elsewhere. Both are JSON, and `seeds` may be null.
    "imported_scores": (
        "fingerprint",
        "fingerprint TEXT NOT NULL, seeds TEXT NOT NULL, scores TEXT NOT NULL",
    ),
    # A row for each factor by which a machine has scaled its clocks.
    "machines": (
        "id",
        """id INTEGER NOT NULL,
        name TEXT NOT NULL,
        processor TEXT NOT NULL,
        clock_scale REAL NOT NULL""",
    ),
    # Apart from the verdicts, so that one which is removed leaves a trace.
    "verdict_seals": (
        "run, round",
        """run INTEGER NOT NULL REFERENCES runs,
        round INTEGER NOT NULL,
        seal TEXT NOT NULL""",
    ),
}


# These hold no result, and are the only tables whose rows change.
_STATE_TABLES = {
    # `id` is the order of arrival. `request` and `recipes` are JSON.
    "queue": """(
        id INTEGER PRIMARY KEY,
        run INTEGER NOT NULL UNIQUE REFERENCES runs,
        state TEXT NOT NULL,
        priority INTEGER NOT NULL,
        owner TEXT NOT NULL,
        watches TEXT,
        error TEXT,
        created TEXT NOT NULL,
        request TEXT NOT NULL,
        folder TEXT NOT NULL,
        recipes TEXT NOT NULL
    )""",
    "progress": "(run INTEGER PRIMARY KEY REFERENCES runs, document TEXT NOT NULL)",
    # The turns of games in flight, each a Decision in MessagePack.
    "decisions": """(
        lineup INTEGER NOT NULL REFERENCES lineups,
        seed INTEGER NOT NULL,
        run INTEGER NOT NULL REFERENCES runs,
        number INTEGER NOT NULL,
        document BLOB NOT NULL,
        PRIMARY KEY (lineup, seed, run, number)
    )""",
    # All that a run's policies have charged, in practice and in unfinished games too.
    "spending": """(
        run INTEGER NOT NULL REFERENCES runs,
        name TEXT NOT NULL,
        amount REAL NOT NULL,
        PRIMARY KEY (run, name)
    )""",
}


def _forbid(db: Database, name: str, table: str, change: str, when: str = "") -> None:
    db.execute(
        f"CREATE TRIGGER {name} BEFORE {change} ON {table} {when}"
        f" BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
    )


def _forbid_changes(db: Database, name: str, table: str) -> None:
    for change in ("UPDATE", "DELETE"):
        _forbid(db, f"{name}_no_{change.lower()}", table, change)


def _forbid_replacing(db: Database, name: str, table: str, keys: list[str]) -> None:
    """REPLACE deletes the row in its way without firing the trigger on deletes."""
    clashes = (" AND ".join(f"{column} = NEW.{column}" for column in key.split()) for key in keys)
    taken = " OR ".join(f"EXISTS (SELECT 1 FROM {table} WHERE {each})" for each in clashes)
    _forbid(db, f"{name}_no_replace", table, "INSERT", f"WHEN {taken}")


def _first_format(db: Database) -> None:
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    for name, columns in _TABLES.items():
        db.execute(f"CREATE TABLE {name} {columns}")
        _forbid_changes(db, name, name)
    db.table("runs").create_index(["request"], "runs_by_request")
    db.table("lineups").create_index(["key"], "lineups_by_key")
    db.table("failures").create_index(["run"], "failures_by_run")


def _second_format(db: Database) -> None:
    for table, column in [
        ("games", "seats TEXT"),
        ("games", "notes BLOB"),
        ("failures", "seat INTEGER"),
        ("failures", "forfeited INTEGER DEFAULT 0"),
        ("games", "played_by INTEGER"),
        ("run_lineups", "policies TEXT"),
        ("verdicts", "method INTEGER DEFAULT 1"),
    ]:
        db.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
    # What a lineup's games used that no fingerprint covers: a `file`, or a `library`.
    db.execute(
        """CREATE TABLE inputs (
            lineup INTEGER NOT NULL REFERENCES lineups,
            fingerprint TEXT NOT NULL,
            kind TEXT NOT NULL,
            name TEXT NOT NULL,
            version TEXT NOT NULL,
            PRIMARY KEY (lineup, fingerprint, kind, name, version)
        ) WITHOUT ROWID"""
    )
    _forbid_changes(db, "inputs", "inputs")
    db.table("inputs").create_index(["fingerprint"], "inputs_by_fingerprint")
    for table, keys in _KEYS.items():
        _forbid_replacing(db, table, table, keys)


def _third_format(db: Database) -> None:
    """Older games stay as they are, in games_2 and luck_2."""
    db.execute("PRAGMA legacy_alter_table = ON")  # Or else a user's own views could forbid it.
    for table in ("games", "luck"):
        db.execute(f"ALTER TABLE {table} RENAME TO {table}_2")
    db.execute("PRAGMA legacy_alter_table = OFF")
    for table, (key, columns) in _THIRD_TABLES.items():
        db.execute(f"CREATE TABLE {table} ({columns}, PRIMARY KEY ({key})) WITHOUT ROWID")
        _forbid_changes(db, f"{table}_3", table)
        _forbid_replacing(db, f"{table}_3", table, [key.replace(",", "")])
    for table, columns in _STATE_TABLES.items():
        db.execute(f"CREATE TABLE {table} {columns}")
    db.execute(f"CREATE INDEX games_with_faults ON games (lineup, seed) WHERE {AT_FAULT}")
    db.execute("CREATE INDEX failures_by_game ON failures (lineup, seed)")
    for table, columns in [
        ("queue", "state"),
        ("queue", "watches"),
        ("runs", "parent"),
        ("runs", "family"),
        ("run_facts", "root"),
        ("run_sides", "fingerprint"),
        ("requests", "roster"),
    ]:
        db.execute(f"CREATE INDEX {table}_by_{columns} ON {table} ({columns})")
    older.index_runs(db)


MIGRATIONS = (_first_format, _second_format, _third_format)
FORMAT = len(MIGRATIONS)  # `PRAGMA user_version` counts the steps that a file has had.


def migrate(db: Database, version: int) -> None:
    """Within a transaction. The views are always today's."""
    for step in MIGRATIONS[version:]:
        step(db)
    for name, query in VIEWS.items():
        db.create_view(name, query, replace=True)
    db.execute(f"PRAGMA user_version = {FORMAT}")
