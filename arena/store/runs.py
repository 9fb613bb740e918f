"""Registrations and runs, with their seeds, lineups, failures and verdicts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from importlib.metadata import version

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from arena.errors import InputError, suggest
from arena.specs.recipe import digest
from arena.store.documents import to_json
from arena.store.file import StoreFile, now
from arena.store.migrations import SEATED

_RUNS = """
SELECT id, name, hash, attempt, kind, document, details, family, parent, runs.created, seal
FROM runs JOIN registrations ON hash = registration
"""


class RunRow(Struct, frozen=True):
    id: int
    name: str
    hash: str
    attempt: int
    kind: str
    document: str  # the JSON that was hashed
    details: str  # JSON: names, recipes and evidence
    family: str
    parent: int | None
    created: str
    seal: str

    def sealed(self) -> str:
        return _seal(self.name, self.hash, self.family, self.parent, self.details, self.created)


class Lineup(Struct, frozen=True):
    """Policies in their seats. `policies` index the run's own list."""

    id: int
    key: str
    shared: bool
    policies: tuple[int, ...]
    first_run: int  # the run that it was made for


class FailureRow(Struct, frozen=True, kw_only=True):
    lineup: int | None = None  # None before play, in the audit
    policy: int | None  # None if the game is to blame
    seed: int | None = None
    move: int = 0
    kind: str
    message: str
    detail: str
    command: str
    retried: bool = False
    seat: int | None = None
    forfeited: bool = False  # if so, the game has been scored

    @property
    def stands(self) -> bool:
        return not (self.retried or self.forfeited)


class VerdictRow(Struct, frozen=True, kw_only=True):
    verdict: str
    seeds_used: int | None = None  # where a sequential test stopped
    document: str
    method: int  # the version of the method that gave it


class SeedUse(Struct, frozen=True):
    run: str
    purpose: str
    first: int
    count: int


def _seal(*fields: object) -> str:
    return digest(fields)[:16]


class Runs:
    def __init__(self, file: StoreFile) -> None:
        self._file = file

    def all(self) -> list[RunRow]:
        return self._where("1")

    def of_family(self, family: str) -> list[RunRow]:
        return self._where("family = ?", family)

    def children(self, run: int) -> list[RunRow]:
        return self._where("parent = ?", run)

    def latest(self, *, hash: str = "", request: str = "") -> RunRow | None:
        found = self._where("hash = ?", hash) if hash else self._where("request = ?", request)
        return found[-1] if found else None

    def last_of_roster(self, roster: str) -> RunRow | None:
        last = (
            "id = (SELECT max(id) FROM runs JOIN registrations ON hash = registration "
            "WHERE json_extract(document, '$.edition.roster') = ?)"
        )
        return next(iter(self._where(last, roster)), None)

    def request_of(self, run: int) -> str:
        return str(self._file.rows("SELECT request FROM runs WHERE id = ?", run)[0]["request"])

    def find(self, text: str | None) -> RunRow:
        """By name, or by the start of a hash for its last attempt. None is `latest` too."""
        runs = self.all()
        if not runs:
            raise InputError(
                f"{self._file.path} holds no runs. Play one first: arena match CANDIDATE BASELINE, "
                "or arena tournament POLICY..."
            )
        if text is None or text.lower() == "latest":
            return [run for run in runs if run.parent is None][-1]
        start, _, attempt = text.lower().partition(".")
        found = [
            r
            for r in runs
            if start and r.hash.startswith(start) and attempt in ("", str(r.attempt))
        ]
        if not found:
            hint = suggest(text, ["latest", *(run.name for run in runs[-8:])])
            raise InputError(f"No run {text!r} in {self._file.path}. {hint}")
        if len({run.hash for run in found}) > 1:
            raise InputError(f"{text!r} could be {' or '.join(run.name for run in found[-8:])}.")
        return found[-1]

    def add(
        self,
        kind: str,
        registration: object,
        known: object,
        *,
        request: str,
        family: str,
        parent: int | None = None,
    ) -> RunRow:
        """The next attempt at a registration. `known` are the details that are not hashed."""
        hash = digest(registration)
        document, details = to_json(registration), to_json(known)
        previous, created = self.latest(hash=hash), now()
        if previous is None:
            self._file.insert(
                "registrations", hash=hash, kind=kind, document=document, created=created
            )
        attempt = previous.attempt + 1 if previous else 1
        name = f"{hash[:12]}.{attempt}"
        self._file.insert(
            "runs",
            name=name,
            registration=hash,
            attempt=attempt,
            request=request,
            family=family,
            parent=parent,
            details=details,
            created=created,
            arena_version=version("probe-arena"),
            seal=_seal(name, hash, family, parent, details, created),
        )
        return self._where("name = ?", name)[0]

    def add_seeds(self, run: int, purpose: str, spans: Iterable[tuple[int, int]]) -> None:
        """`play` is the cohort. `look` and `training` are the ledger's marks."""
        rows, position = [], 0
        for first, count in spans:
            rows.append((run, purpose, position, first, count))
            position += count
        self._file.insert_many("run_seeds", ("run", "purpose", "position", "first", "count"), rows)

    def spans(self, run: int, purpose: str) -> list[tuple[int, int]]:
        query = "SELECT first, count FROM run_seeds WHERE run = ? AND purpose = ? ORDER BY position"
        return list(self._file.db.execute(query, (run, purpose)))

    def seed_uses(self, family: str) -> list[SeedUse]:
        """A run holds all its seeds, until a sequential stop frees those that nobody saw."""
        rows = self._file.rows(
            """SELECT runs.name AS run, purpose, first, min(count, coalesce(
                (SELECT seeds_used FROM verdicts WHERE run = runs.id AND purpose = 'look'
                 ORDER BY round DESC) - position, count)) AS count
            FROM runs JOIN run_seeds ON run_seeds.run = runs.id
            WHERE family = ? AND purpose != 'play' ORDER BY runs.id, purpose, position""",
            family,
        )
        return [SeedUse(**row) for row in rows if row["count"] > 0]

    def shared_lineup(self, key: str) -> int | None:
        """The newest, so that `--fresh` replaces stale games for every later run."""
        query = "SELECT max(id) FROM lineups WHERE key = ? AND shared"
        found: int | None = self._file.db.execute(query, (key,)).fetchone()[0]
        return found

    def last_lineup(self, key: str) -> int | None:
        query = "SELECT max(id) FROM lineups WHERE key = ?"
        found: int | None = self._file.db.execute(query, (key,)).fetchone()[0]
        return found

    def add_lineup(self, run: int, key: str, shared: bool) -> int:
        query = "INSERT INTO lineups (key, shared, run) VALUES (?, ?, ?)"
        return self._file.db.execute(query, (key, shared, run)).lastrowid or 0

    def add_seatings(self, run: int, seatings: Sequence[tuple[int, tuple[int, ...]]]) -> None:
        """Each is a lineup and its policies. Format 1 has a column for each of two seats."""
        rows = [
            (run, slot, lineup, *(*policies, None)[:2], msgspec.json.encode(policies).decode())
            for slot, (lineup, policies) in enumerate(seatings)
        ]
        columns = ("run", "slot", "lineup", "policy_0", "policy_1", "policies")
        self._file.insert_many("run_lineups", columns, rows)

    def lineups(self, run: int) -> list[Lineup]:
        rows = self._file.db.execute(
            f"SELECT id, key, shared, {SEATED}, lineups.run "
            "FROM run_lineups JOIN lineups ON id = lineup "
            "WHERE run_lineups.run = ? ORDER BY slot",
            (run,),
        )
        return [
            Lineup(id, key, bool(shared), tuple(msgspec.json.decode(policies)), first)
            for id, key, shared, policies, first in rows
        ]

    def add_failure(self, run: int, failure: FailureRow) -> None:
        self._file.insert(
            "failures", run=run, round=self._round(run), created=now(), **asdict(failure)
        )

    def failures(self, run: int) -> list[FailureRow]:
        """All of them. Those from before the last `--retry` count as retried."""
        rows = self._file.rows(
            "SELECT lineup, policy, seat, seed, move, kind, message, detail, command, forfeited, "
            "retried OR (round < ? AND NOT forfeited) AS retried "
            "FROM failures WHERE run = ? ORDER BY id",
            self._round(run),
            run,
        )
        return [msgspec.convert(row, FailureRow, strict=False) for row in rows]

    def retries(self) -> dict[tuple[int, int], int]:
        """How often each (lineup, seat) has had a game played again, in any run."""
        query = (
            "SELECT lineup, seat, count(*) FROM failures WHERE retried AND seat IS NOT NULL "
            "GROUP BY lineup, seat"
        )
        return {(lineup, seat): count for lineup, seat, count in self._file.db.execute(query)}

    def add_retry(self, run: int) -> None:
        """Open a new round, in which the run has no verdict and no standing failure."""
        self._file.insert("retries", run=run, round=self._round(run) + 1, created=now())

    def add_verdict(self, run: int, verdict: VerdictRow) -> None:
        self._file.insert(
            "verdicts",
            run=run,
            round=self._round(run),
            created=now(),
            arena_version=version("probe-arena"),
            **asdict(verdict),
        )

    def verdict(self, run: int) -> VerdictRow | None:
        query = (
            "SELECT verdict, seeds_used, document, method FROM verdicts WHERE run = ? AND round = ?"
        )
        return next(
            (VerdictRow(**row) for row in self._file.rows(query, run, self._round(run))), None
        )

    def _round(self, run: int) -> int:
        return int(self._file.rows("SELECT count(*) AS n FROM retries WHERE run = ?", run)[0]["n"])

    def _where(self, condition: str, *parameters: object) -> list[RunRow]:
        rows = self._file.rows(f"{_RUNS} WHERE {condition} ORDER BY runs.id", *parameters)
        return [RunRow(**row) for row in rows]
