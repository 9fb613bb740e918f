"""Cohorts, and the ledger of which seeds have been looked at. It goes by seeds, not by names."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import json
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct

from arena.errors import InputError, suggest
from arena.play.live_games import LiveGames
from arena.play.replay import episode_apart
from arena.plugin.names import fold
from arena.seeds.files import SeedsLike, parse_seed, parse_seeds
from arena.seeds.ranges import MAX_SEEDS, Seeds, Span, spell
from arena.specs.entries import TRAIN_START, WIDE_SEEDS, Entry, GameEntry
from arena.specs.recipe import digest
from arena.store.store import CohortRow, Store

Role = Literal["train", "tune", "probe", "validation", "final"]
ROLES: tuple[Role, ...] = get_args(Role)
RESERVED = ("validation", "final")
_ROOM = 2**24
_MOST_OLD_OPENINGS = 1_000
_PURPOSES = {
    "look": "played by",
    "training": "training seeds of a policy in",
}


@dataclass(frozen=True)
class Cohort:
    name: str
    role: Role
    seeds: Seeds
    default_count: int


BUNDLED = (
    Cohort("train", "train", Seeds(((TRAIN_START, _ROOM),)), 64),
    Cohort("tune", "tune", Seeds(((0x5D700000, _ROOM),)), 64),
    Cohort("probe", "probe", Seeds(((0x4D700000, _ROOM),)), 64),
    Cohort("validation", "validation", Seeds(((0x7D700000, _ROOM),)), 256),
    Cohort("final", "final", Seeds(((0xD7000000, 256),)), 256),
)


class SeedRequest(Struct, frozen=True):
    """A request for seeds. One that is `open` draws unspent ones at random as it is registered."""

    label: str
    pool: Seeds
    count: int
    open: bool

    def first(self, count: int) -> SeedRequest:
        """Fewer of the same seeds. A cohort keeps its name."""
        if count >= self.count:
            return self
        name = self.label.partition(":")[0]
        label = f"{name}:{count}" if name.isidentifier() else str(self.pool.head(count))
        return SeedRequest(label, self.pool, count, self.open)

    @property
    def identity(self) -> object:
        return [self.pool.spans, self.count] if self.open else self.pool.head(self.count).spans

    def is_met_by(self, stored: SeedRequest) -> bool:
        """Whether an earlier request asked the same. An older store has only the seeds it took."""
        if self.open or stored.open:
            return self.open and self.label == stored.label
        theirs = stored.pool.head(stored.count)
        return self.count == stored.count and self.pool.head(self.count) & theirs == theirs


class Evidence(Struct, frozen=True):
    label: Literal["confirmatory", "exploratory"]
    reason: str


class Ledger:
    """What is spent is kept as marks: a seed's own number, or that of its opening in a short list.

    A game with no such list may still name the opening of each seed. Its reserved seeds are fresh
    only if no stored game has had their openings.
    """

    def __init__(self, store: Store, game: GameEntry, live: LiveGames) -> None:
        def opening_of(seed: int) -> str | None:
            with contextlib.suppress(Exception), episode_apart(live.get(game), seed) as episode:
                return episode.opening()
            return None  # The seed's game will fail too, and say why.

        self._store, self._game = store, game
        wide = Seeds(((WIDE_SEEDS, WIDE_SEEDS),) * game.has_wide_seeds)
        self._bundled = [
            dataclasses.replace(it, seeds=wide | it.seeds) if it.role == "validation" else it
            for it in BUNDLED
        ]
        # The text of a numbered opening, by which it is known again in another list.
        self._opening = live.get(game).members.opening_id if game.openings else None
        # A book's openings are slow to hash, so that is done once, and before any write lock.
        self._marks: dict[int, int] = {}  # by the number of an opening
        self._distinct = functools.cache(self._distinct_openings)
        self._opening_of = (
            functools.cache(opening_of) if game.names_openings and not game.openings else None
        )

    def cohorts(self) -> list[Cohort]:
        defined = []
        for row in self._store.cohorts(self._game.family):
            seeds = Seeds.of(json.loads(row.seeds))
            defined.append(Cohort(row.name, ROLES[ROLES.index(row.role)], seeds, len(seeds)))
        return [*self._bundled, *defined]

    def cohort(self, name: str) -> Cohort:
        cohorts = {cohort.name: cohort for cohort in self.cohorts()}
        if fold(name) not in cohorts:
            raise InputError(f"Unknown cohort {name!r}. {suggest(name, cohorts)}")
        return cohorts[fold(name)]

    def define(self, name: str, role: Role, seeds: Seeds) -> None:
        if not fold(name).isidentifier():
            raise InputError(f"Cannot call a cohort {name!r}. Use letters, digits, - and _.")
        self._check_width(seeds)
        for other in self.cohorts():
            if other.name == fold(name):
                if (other.role, other.seeds) == (role, seeds):
                    return
                raise InputError(
                    f"The cohort {other.name} exists, and never changes. Use another name."
                )
            if other.role != role and {role, other.role} & set(RESERVED) and seeds & other.seeds:
                raise InputError(
                    f"Seeds {seeds & other.seeds} belong to the cohort {other.name}, whose role is "
                    f"{other.role}. They cannot be {role} seeds too: choose others."
                )
        with self._store.writing():
            self._store.add_cohort(
                CohortRow(self._game.family, fold(name), role, json.dumps(seeds.spans))
            )

    def request(
        self, cohort: str | None, seeds: SeedsLike | None, base: Path, sequential: bool = False
    ) -> SeedRequest:
        """What `--cohort` or `--seeds` asks for."""
        if cohort is not None and seeds is not None:
            raise InputError("Give a cohort or seeds, not both.")
        if seeds is not None:
            listed = parse_seeds(seeds, base)
            self._check_width(listed)
            return SeedRequest(str(listed), listed, len(listed), open=False)
        name, colon, length = (cohort or ("tune:100000" if sequential else "probe")).partition(":")
        chosen = self.cohort(name.strip())
        count = parse_seed(length.strip()) if colon else chosen.default_count
        most = min(len(chosen.seeds), MAX_SEEDS)
        if not count or count > most:
            raise InputError(
                f"Malformed cohort {cohort!r}. Write {chosen.name}:COUNT, from 1 to {most:,}."
            )
        self._check_width(chosen.seeds.head(count))
        takes_next = chosen.role == "validation" and (chosen in self._bundled or bool(colon))
        return SeedRequest(f"{chosen.name}:{count}", chosen.seeds, count, takes_next)

    def take(
        self, request: SeedRequest, policies: Sequence[Entry], before: Sequence[Seeds] = ()
    ) -> Seeds:
        """The seeds themselves, as if those `before` were spent. Each opening comes once."""
        avoided = self.spent() | self.trained(policies) if request.open else Seeds()
        for each in before if request.open else ():
            avoided |= self.marks(each).sorted()
        openings = self._game.openings
        pool = _from_anywhere(request.pool) if request.open else request.pool
        if request.open and self._opening_of:
            seeds = self._with_new_openings(pool - avoided, request.count)
        elif openings is None:
            seeds = (pool - avoided).head(request.count)
        elif request.open:
            fresh = self._new_openings(pool.head(openings), avoided, request.count)
            seeds = Seeds.of((seed, 1) for seed in fresh)
        else:
            seeds = self._distinct(request.pool.head(request.count))[0]
        if request.open and len(seeds) < min(request.count, openings or request.count):
            left = (
                f"{len(seeds):,} unspent {'openings' if openings or self._opening_of else 'seeds'}"
            )
            raise InputError(
                f"{request.label} has only {left} left. Ask for fewer, or bring new ones."
            )
        return seeds

    def marks(self, seeds: Seeds) -> Seeds:
        """In the order of the seeds."""
        return seeds if self._game.openings is None else self._distinct(seeds)[1]

    def hold(self, run: int, seeds: Seeds, policies: Sequence[Entry], may_stop: bool) -> None:
        """Records a new run's seeds. Those that a test may never reach need not be marked yet."""
        marks = self._store.marks
        marks.add(run, "play", seeds.spans)
        marks.add(run, "training", self.trained(policies).spans)
        if not (may_stop and self._game.openings) or seeds & self.with_role(*RESERVED):
            self.reach(run, seeds, len(seeds))

    def reach(self, run: int, seeds: Seeds, count: int) -> None:
        """Marks the first so many of a run's seeds as seen, if they are not."""
        if (marked := self._store.marks.count(run, "look")) < count:
            new = seeds.head(count) - seeds.head(marked)
            self._store.marks.add(run, "look", self.marks(new).spans, marked)

    def candidates_tried(self, seeds: Seeds, before: int | None = None) -> dict[str, str]:
        """Those that have played any of these seeds, in runs `before` one: each policy's side."""
        overlaps = self.marks(seeds).overlaps
        return self._store.marks.candidates_tried(self._game.family, overlaps, before)

    def attempts(self, candidate: str, baseline: str) -> list[int]:
        """The runs in which these two fingerprints have had those roles on reserved seeds."""
        reserved = self.with_role(*RESERVED)
        return self._store.marks.runs_between(candidate, baseline, reserved.overlaps)

    def confirmations(self, baseline: str) -> list[str]:
        """The runs that have tried to confirm a gain over this fingerprint."""
        reserved = self.with_role(*RESERVED)
        return self._store.marks.matches_against(self._game.family, baseline, reserved.overlaps)

    def trained(self, policies: Sequence[Entry]) -> Seeds:
        spans = (span for policy in policies for span in policy.traits.trained_on)
        return self.marks(Seeds.of(spans)).sorted()

    def uses(self) -> dict[tuple[str, str], Seeds]:
        """The marks of each (run, purpose)."""
        spans: dict[tuple[str, str], list[Span]] = defaultdict(list)
        for use in self._store.marks.uses(self._game.family):
            spans[use.run, use.purpose].append((use.first, use.size))
        return {key: Seeds.of(each) for key, each in spans.items()}

    def spent(self) -> Seeds:
        return Seeds.of(span for marks in self.uses().values() for span in marks.spans).sorted()

    def describe(self, marks: Seeds) -> str:
        return f"{len(marks):,} openings" if self._game.openings else str(marks)

    def with_role(self, *roles: str) -> Seeds:
        cohorts = (cohort for cohort in self.cohorts() if cohort.role in roles)
        return Seeds.of(span for cohort in cohorts for span in cohort.seeds.spans)

    def admit(
        self,
        seeds: Seeds,
        policies: Sequence[Entry],
        *,
        final_stage: bool = False,
        drawn: bool = True,
    ) -> Evidence:
        """The evidence that a first look at `seeds` gives. Refuses spent reserved seeds."""
        reserved = seeds & self.with_role(*RESERVED)
        if seeds & self.with_role("final"):
            if not final_stage:
                raise InputError(
                    "Final seeds are opened once, by a study whose earlier stages have passed. "
                    f"To confirm a result now, use --cohort validation:{len(seeds)}."
                )
            # One look spends a final cohort whole.
            for cohort in self.cohorts():
                if cohort.role == "final" and seeds & cohort.seeds:
                    self._refuse_spent(cohort.seeds, [], len(seeds))
        self._refuse_spent(reserved, policies, len(seeds))
        self._refuse_seen_openings(reserved)
        if not drawn and any(seeds & it.seeds for it in self._bundled if it.role == "validation"):
            reason = "these validation seeds were named and not drawn, so they may have been seen"
            return Evidence("exploratory", reason)
        if len(reserved) == len(seeds):
            return Evidence(
                "confirmatory", "nobody had seen these seeds when the run was registered"
            )
        for policy in policies:
            if self.trained([policy]) & self.marks(seeds):
                return Evidence("exploratory", f"{policy.label} was trained on some of these seeds")
        if reserved:
            return Evidence("exploratory", "only some of these seeds are reserved for confirming")
        role = next((each.role for each in self.cohorts() if not seeds - each.seeds), "these")
        return Evidence(
            "exploratory", f"{role} seeds are reusable; only validation or final seeds confirm"
        )

    def refuse_fitted(self, seeds: Seeds, model: Entry | None) -> None:
        """A model that has seen a game's future would adjust its score by hindsight."""
        if model and (seen := self.marks(seeds) & self.trained([model])):
            raise InputError(
                f"The model {model.label} was fitted on some of these seeds "
                f"({self.describe(seen)}). Choose other seeds, or another model."
            )

    def _refuse_spent(self, reserved: Seeds, policies: Sequence[Entry], count: int) -> None:
        if not reserved:
            return
        users = {f"{_PURPOSES[why]} run {run}": seeds for (run, why), seeds in self.uses().items()}
        users |= {f"used to train {each.label}": self.trained([each]) for each in policies}
        marks = self.marks(reserved)
        for user, theirs in users.items():
            if spent := marks & theirs:
                raise InputError(
                    f"Some of these seeds are spent ({self.describe(spent)}): {user}. They cannot "
                    f"confirm anything again. For fresh seeds, use the cohort validation:{count}."
                )

    def _with_new_openings(self, pool: Seeds, count: int) -> Seeds:
        """The first seeds whose openings are new. A long run of old ones ends the search."""
        assert self._opening_of
        seen, misses = self._store.games.openings(self._game.family), 0
        chosen: list[Span] = []
        for seed in (each for first, size in pool.spans for each in range(first, first + size)):
            if len(chosen) == count or misses > _MOST_OLD_OPENINGS:
                break
            opening = self._opening_of(seed)
            misses = misses + 1 if opening in seen else 0
            if not misses:
                chosen.append((seed, 1))
                seen.update(filter(None, [opening]))
        return Seeds.of(chosen)

    def _refuse_seen_openings(self, reserved: Seeds) -> None:
        if not (self._opening_of and reserved):
            return
        seen = self._store.games.openings(self._game.family)
        if count := sum(self._opening_of(seed) in seen for seed in reserved.array().tolist()):
            raise InputError(
                f"The openings of {count:,} of these seeds have been played before, so they cannot"
                f" confirm anything. For fresh ones, use the cohort validation:{len(reserved)}."
            )

    def _distinct_openings(self, seeds: Seeds) -> tuple[Seeds, Seeds]:
        """The first seed of each opening, and the marks of those."""
        fresh = self._new_openings(seeds, Seeds())
        return Seeds.of((it, 1) for it in fresh), Seeds.of((it, 1) for it in fresh.values())

    def _new_openings(self, pool: Seeds, avoided: Seeds, most: int | None = None) -> dict[int, int]:
        """Seeds and their marks, for the openings that are neither avoided nor given earlier."""
        openings, seen = self._game.openings or 1, set(avoided.array().tolist())
        fresh: dict[int, int] = {}
        for first, count in pool.spans:
            for seed in range(first, first + min(count, openings)):
                if len(fresh) == most:
                    return fresh
                mark = self._mark(seed % openings)
                if mark not in seen:
                    seen.add(mark)
                    fresh[seed] = mark
        return fresh

    def _mark(self, index: int) -> int:
        if self._opening and index not in self._marks:
            self._marks[index] = int(digest(self._opening(index))[:15], 16)
        return self._marks.get(index, index)

    def _check_width(self, seeds: Seeds) -> None:
        largest, bits = max(map(sum, seeds.spans)) - 1, self._game.seed_bits
        if largest >> bits:
            raise InputError(
                f"Seed {spell(largest)} is too large: {self._game.label} takes up to"
                f" {spell(2**bits - 1)}."
            )


def _from_anywhere(pool: Seeds) -> Seeds:
    """Its seeds in their order, going round from one that nobody could have foreseen."""
    passed = pool.head(secrets.randbelow(len(pool)))
    return Seeds.of([*(pool - passed).spans, *passed.spans])
