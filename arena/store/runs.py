"""Registrations and runs, with their requests, lineups, failures and verdicts."""

from __future__ import annotations

import functools
import json
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, astuple

from arena.errors import InputError, suggest
from arena.specs.recipe import digest
from arena.store import older
from arena.store.documents import to_json
from arena.store.file import StoreFile, now
from arena.store.migrations import FORMAT

_RUNS = """
SELECT id, name, hash, attempt, kind, family, parent, runs.created, format, root, step, title, game,
    cohort
FROM runs JOIN registrations ON hash = registration JOIN run_facts ON run = id
"""
_LINEUPS = "lineups JOIN run_facts ON run_facts.run = lineups.run"


class RunRow(Struct, frozen=True):
    id: int
    name: str
    hash: str
    attempt: int
    kind: str
    family: str
    parent: int | None
    created: str
    format: int  # of the store, when the run was registered
    root: int  # the run that was asked for: this one, or the one that it is a part of
    step: str | None  # what its parent calls it
    title: str
    game: str
    cohort: str


class Facts(Struct, frozen=True, kw_only=True):
    """What queries and views need of a new run."""

    step: str | None
    title: str
    game: str
    cohort: str
    luck_model: str | None
    luck_fit: bool


class SideRow(NamedTuple):
    policy: str
    side: str
    member: str | None
    spec: str
    fingerprint: str
    role: str
    odds: float
    series: str | None
    commit_id: str | None
    subject: str | None


class Lineup(Struct, frozen=True):
    """Policies in their seats. `policies` index the run's own list."""

    id: int
    key: str
    shared: bool
    first_run: int  # the run that it was made for
    is_older: bool  # whether it may have games of an older format
    policies: tuple[int, ...]
    repeated: int = 0  # so many of the run's first seeds were played by an earlier step of it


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


def _seal(*fields: object) -> str:
    return digest(fields)[:16]


@functools.cache
def _own_version() -> str:
    return version("probe-arena")


class Runs:
    def __init__(self, file: StoreFile) -> None:
        self._file = file

    def all(self) -> list[RunRow]:
        return self._where("1")

    def newest(self, count: int, before: int | None = None) -> list[RunRow]:
        """Of the runs that were asked for, the newest first."""
        query = f"{_RUNS} WHERE parent IS NULL AND id < ? ORDER BY runs.id DESC LIMIT ?"
        return [RunRow(*row) for row in self._file.db.execute(query, (before or 2**62, count))]

    def with_policy(self, fingerprint: str, count: int) -> list[RunRow]:
        """The newest runs that were asked for, and in which it plays."""
        roots = (
            "SELECT DISTINCT root FROM run_sides CROSS JOIN run_facts USING (run) "
            "WHERE fingerprint = ? ORDER BY run DESC LIMIT ?"
        )
        return self._where(f"id IN ({roots})", fingerprint, count)[::-1]

    def last_step(self, run: int) -> RunRow | None:
        return _last(self._where("id = (SELECT max(id) FROM runs WHERE parent = ?)", run))

    def get(self, run: int) -> RunRow:
        return self._where("id = ?", run)[0]

    def children(self, run: int) -> list[RunRow]:
        return self._where("parent = ?", run)

    def step(self, parent: int, name: str) -> RunRow | None:
        """The newest, since a retry may lead to other steps."""
        return _last(self._where("parent = ? AND step = ?", parent, name))

    def latest(self, *, hash: str = "", request: str = "") -> RunRow | None:
        return _last(self._where("hash = ?", hash) if hash else self._where("request = ?", request))

    def of_older_formats(self, fingerprint: str) -> list[RunRow]:
        """The runs that were asked for with this first policy, the newest first."""
        own = "id IN (SELECT run FROM run_sides WHERE fingerprint = ? AND place = 0)"
        return self._where(f"{own} AND format < {FORMAT} AND parent IS NULL", fingerprint)[::-1]

    def unfinished(self, title: str) -> list[RunRow]:
        return self._where("title = ? AND id NOT IN (SELECT run FROM verdicts)", title)

    def finished(self, kind: str) -> list[RunRow]:
        return self._where("kind = ? AND id IN (SELECT run FROM verdicts)", kind)

    def commits(self, run: int, most: int) -> list[tuple[str, str, str]]:
        """The first sides that are from git, each with its commit and that one's subject."""
        query = (
            "SELECT DISTINCT side, commit_id, subject FROM run_sides "
            "WHERE run = ? AND commit_id IS NOT NULL ORDER BY place LIMIT ?"
        )
        return list(self._file.db.execute(query, (run, most)))

    def titled(self, kind: str, title: str) -> list[RunRow]:
        return self._where("kind = ? AND title = ?", kind, title)

    def asked_for(self) -> list[RunRow]:
        """In the order in which they were last asked for."""
        query = "SELECT run FROM requests GROUP BY run ORDER BY max(id)"
        rows = {row.id: row for row in self._where("parent IS NULL")}
        return [rows[run] for (run,) in self._file.db.execute(query)]

    def last_asked_for(self, roster: str | None = None) -> RunRow | None:
        """Of all runs, or of a roster's tournaments."""
        query = f"SELECT run FROM requests {'WHERE roster = ?' * bool(roster)} ORDER BY id DESC"
        run = self._file.value(query, *filter(None, [roster]))
        return run and self.get(run)

    def superseded(self) -> set[int]:
        """The tournaments of a roster that are not the last that was asked of it."""
        query = """
            SELECT run FROM requests WHERE roster IS NOT NULL
            EXCEPT SELECT run FROM requests
            WHERE id IN (SELECT max(id) FROM requests GROUP BY roster)
        """
        return {run for (run,) in self._file.db.execute(query)}

    def add_request(self, run: int, roster: str | None, request: object) -> None:
        id = self._file.value("SELECT coalesce(max(id), 0) + 1 FROM requests")
        document = to_json(request)
        self._file.insert(
            "requests", id=id, run=run, roster=roster, document=document, created=now()
        )

    def find(self, text: str | None) -> RunRow:
        """By name, or by the start of a hash for its last attempt. None is `latest` too."""
        if (latest := self.last_asked_for()) is None:
            raise InputError(
                f"{self._file.path} holds no runs. Play one first: arena match CANDIDATE BASELINE, "
                "or arena tournament POLICY..."
            )
        if text is None or text.lower() == "latest":
            return latest
        start, _, attempt = text.lower().partition(".")
        rows = self._where("hash BETWEEN ?1 AND ?1 || '~'", start) if start.isalnum() else []
        found = [row for row in rows if attempt in ("", str(row.attempt))]
        if not found:
            hint = suggest(text, ["latest", *(run.name for run in self.all()[-8:])])
            raise InputError(f"No run {text!r} in {self._file.path}. {hint}")
        if len({run.hash for run in found}) > 1:
            raise InputError(f"{text!r} could be {' or '.join(run.name for run in found[-8:])}.")
        return found[-1]

    def documents(self, row: RunRow) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its registration, which was hashed, and its details, which were not."""
        if row.format < FORMAT:
            return older.documents_of(self._file.db, row.id)
        registration, details, _ = self._as_stored(row)
        return json.loads(registration), json.loads(details)

    def problems(self, row: RunRow) -> list[tuple[str, str]]:
        """The tables in which a run's own rows fail their checksums, each with the reason."""
        registration, details, seal = self._as_stored(row)
        document, found = json.loads(registration), []
        if digest(document) != row.hash or document["kind"] != row.kind:
            found.append(("registrations", "its document does not give its hash"))
        if seal != _seal(row.name, row.hash, row.family, row.parent, details, row.created):
            found.append(("runs", "it has been altered"))
        if row.format < FORMAT and not older.fingerprints_agree(document, json.loads(details)):
            found.append(("runs", "its recipes do not give the registered fingerprints"))
        query = "SELECT round, seal FROM verdict_seals WHERE run = ?"
        seals = dict(self._file.db.execute(query, [row.id]))
        if row.format == FORMAT and self.verdict(row.id):
            seals.setdefault(self._round(row.id), "")
        for round, seal in seals.items():
            if (verdict := self._verdict(row.id, round)) is None:
                found.append(("verdicts", "it has been removed"))
            elif seal != _seal(row.id, round, *astuple(verdict)):
                found.append(("verdicts", "it has been altered"))
        return found

    def state(self, run: int) -> tuple[str | None, str | None, int]:
        """Its verdict, its evidence and the number of its failures."""
        query = "SELECT verdict, evidence, failure_count FROM run_summary WHERE id = ?"
        verdict, evidence, failures = self._file.db.execute(query, [run]).fetchone()
        return verdict, evidence, failures

    def sides(self, run: int) -> list[SideRow]:
        query = f"SELECT {', '.join(SideRow._fields)} FROM run_sides WHERE run = ? ORDER BY place"
        return list(map(SideRow._make, self._file.db.execute(query, [run])))

    def add(
        self,
        registration: dict[str, Any],
        details: object,
        facts: Facts,
        sides: Sequence[SideRow],
        *,
        request: str,
        family: str,
        parent: RunRow | None,
    ) -> RunRow:
        """The next attempt at a registration."""
        hash, text, created = digest(registration), to_json(details), now()
        if (previous := self.latest(hash=hash)) is None:
            kind, document = registration["kind"], to_json(registration)
            self._file.insert(
                "registrations", hash=hash, kind=kind, document=document, created=created
            )
        attempt = previous.attempt + 1 if previous else 1
        name, id = f"{hash[:12]}.{attempt}", (self._file.value("SELECT max(id) FROM runs") or 0) + 1
        self._file.insert(
            "runs",
            id=id,
            name=name,
            registration=hash,
            attempt=attempt,
            request=request,
            family=family,
            parent=parent and parent.id,
            details=text,
            created=created,
            arena_version=_own_version(),
            seal=_seal(name, hash, family, parent and parent.id, text, created),
        )
        root = parent.root if parent else id
        self._file.insert("run_facts", run=id, format=FORMAT, root=root, **asdict(facts))
        rows = [(id, place, *side) for place, side in enumerate(sides)]
        self._file.insert_many("run_sides", ("run", "place", *SideRow._fields), rows)
        return self.get(id)

    def lineups_like(self, key: str, policies: tuple[int, ...], since: int = 0) -> list[Lineup]:
        """Those that runs from `since` on have made, the newest first.

        The first release's are never reused, since games have been corrected since then.
        """
        query = (
            f"SELECT id, shared, lineups.run, format < {FORMAT} FROM {_LINEUPS} "
            "WHERE key = ? AND lineups.run >= ? AND format > 1 ORDER BY id DESC"
        )
        return [
            Lineup(id, key, bool(shared), first, bool(is_older), policies)
            for id, shared, first, is_older in self._file.db.conn.execute(query, (key, since))
        ]

    def add_lineup(self, run: int, key: str, shared: bool) -> int:
        query = "INSERT INTO lineups (key, shared, run) VALUES (?, ?, ?)"
        return self._file.db.conn.execute(query, (key, shared, run)).lastrowid or 0

    def add_seatings(self, run: int, seatings: Sequence[tuple[int, tuple[int, ...], int]]) -> None:
        """Each is a lineup, its policies, and how many of its seeds are repeated."""
        rows = [
            (run, slot, lineup, msgspec.json.encode(policies).decode(), repeated)
            for slot, (lineup, policies, repeated) in enumerate(seatings)
        ]
        self._file.insert_many("seatings", ("run", "slot", "lineup", "policies", "repeated"), rows)

    def lineups(self, run: int) -> list[Lineup]:
        query = (
            f"SELECT id, key, shared, lineups.run, format < {FORMAT}, policies, repeated "
            f"FROM {_LINEUPS} JOIN seatings ON id = lineup WHERE seatings.run = ? ORDER BY slot"
        )
        return [
            Lineup(id, key, bool(shared), first, bool(old), tuple(json.loads(seated)), repeated)
            for id, key, shared, first, old, seated, repeated in self._file.db.execute(query, [run])
        ]

    def add_failure(self, run: int, failure: FailureRow) -> None:
        self._file.insert(
            "failures", run=run, round=self._round(run), created=now(), **asdict(failure)
        )

    def failures(self, run: int) -> list[FailureRow]:
        """All of them. Those from before the last `--retry` count as retried."""
        rows = self._file.db.query(
            "SELECT lineup, policy, seat, seed, move, kind, message, detail, command, forfeited, "
            "retried OR (round < ? AND NOT forfeited) AS retried "
            "FROM failures WHERE run = ? ORDER BY id",
            (self._round(run), run),
        )
        return [msgspec.convert(row, FailureRow, strict=False) for row in rows]

    def forfeits(self, lineup: int, seed: int) -> dict[int, FailureRow]:
        """Why a stored game was forfeited, by seat, whichever run played it."""
        rows = self._file.db.query(
            "SELECT lineup, policy, seat, seed, move, kind, message, detail, command, forfeited "
            "FROM failures WHERE lineup = ? AND seed = ? AND forfeited ORDER BY id",
            (lineup, seed),
        )
        return {row["seat"]: msgspec.convert(row, FailureRow, strict=False) for row in rows}

    def retries(self) -> dict[tuple[int, int], int]:
        """How often each (lineup, seat) has had a game played again, in any run."""
        query = (
            "SELECT lineup, seat, count(*) FROM failures WHERE retried AND seat IS NOT NULL "
            "GROUP BY lineup, seat"
        )
        return {(lineup, seat): count for lineup, seat, count in self._file.db.execute(query)}

    def has_played(self, fingerprint: str) -> bool:
        """Whether any run has had this policy."""
        return bool(self._file.value("SELECT 1 FROM run_sides WHERE fingerprint = ?", fingerprint))

    def leaks(self) -> dict[str, int]:
        """The fingerprints that were found after play to keep state, each with its last run."""
        query = """
            SELECT fingerprint, max(run) FROM failures CROSS JOIN run_sides USING (run)
            WHERE kind = 'state' AND place = failures.policy GROUP BY fingerprint
        """
        return dict(self._file.db.execute(query))

    def add_retry(self, run: int) -> None:
        """Open a new round, in which the run has no verdict and no standing failure."""
        self._file.insert("retries", run=run, round=self._round(run) + 1, created=now())

    def add_verdict(self, run: int, verdict: VerdictRow) -> None:
        key = {"run": run, "round": self._round(run)}
        self._file.insert(
            "verdicts", **key, created=now(), arena_version=_own_version(), **asdict(verdict)
        )
        self._file.insert("verdict_seals", **key, seal=_seal(*key.values(), *astuple(verdict)))

    def verdict(self, run: int) -> VerdictRow | None:
        return self._verdict(run, self._round(run))

    def _verdict(self, run: int, round: int) -> VerdictRow | None:
        query = (
            "SELECT verdict, seeds_used, document, method FROM verdicts WHERE run = ? AND round = ?"
        )
        rows = [VerdictRow(**row) for row in self._file.db.query(query, (run, round))]
        return rows[0] if rows else None

    def _round(self, run: int) -> int:
        return int(self._file.value("SELECT count(*) FROM retries WHERE run = ?", run))

    def _as_stored(self, row: RunRow) -> tuple[str, str, str]:
        query = (
            "SELECT document, details, seal FROM runs JOIN registrations ON hash = registration "
            "WHERE id = ?"
        )
        registration, details, seal = self._file.db.execute(query, [row.id]).fetchone()
        return registration, details, seal

    def _where(self, condition: str, *parameters: object) -> list[RunRow]:
        rows = self._file.db.execute(f"{_RUNS} WHERE {condition} ORDER BY runs.id", parameters)
        return [RunRow(*row) for row in rows]


def _last(rows: list[RunRow]) -> RunRow | None:
    return rows[-1] if rows else None
