"""Cohorts, and the ledger of which seeds have been looked at. It goes by seeds, not by names."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct

from arena.errors import InputError, suggest
from arena.evidence.entries import Entry, GameEntry
from arena.evidence.seeds import MAX_SEEDS, Seeds, Span, spell
from arena.evidence.seedtext import SeedsLike, parse_seed, parse_seeds
from arena.plugin.syntax import fold
from arena.store.store import CohortRow, Store

Role = Literal["train", "tune", "probe", "validation", "final"]
ROLES: tuple[Role, ...] = get_args(Role)
RESERVED = ("validation", "final")
TRAIN_START = 0x1D700000
_ROOM = 2**24
_PURPOSES = {
    "play": "played by",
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


class Draw(Struct, frozen=True):
    """A request for seeds. One that is `open` takes whichever are unspent when it is registered."""

    label: str
    pool: Seeds
    count: int
    open: bool = False

    @property
    def identity(self) -> object:
        return [self.pool.spans, self.count] if self.open else self.pool.head(self.count).spans


class Evidence(Struct, frozen=True):
    label: Literal["confirmatory", "exploratory"]
    reason: str


class Ledger:
    def __init__(self, store: Store, game: GameEntry) -> None:
        self._store, self._game = store, game

    def cohorts(self) -> list[Cohort]:
        defined = []
        for row in self._store.cohorts(self._game.family):
            seeds = Seeds.of(json.loads(row.seeds))
            defined.append(Cohort(row.name, ROLES[ROLES.index(row.role)], seeds, len(seeds)))
        return [*BUNDLED, *defined]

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
    ) -> Draw:
        """What `--cohort` or `--seeds` asks for."""
        if cohort is not None and seeds is not None:
            raise InputError("Give a cohort or seeds, not both.")
        if seeds is not None:
            listed = parse_seeds(seeds, base)
            self._check_width(listed)
            return Draw(str(listed), listed, len(listed))
        name, colon, length = (cohort or ("tune:100000" if sequential else "probe")).partition(":")
        chosen = self.cohort(name.strip())
        count = parse_seed(length.strip()) if colon else chosen.default_count
        most = min(len(chosen.seeds), MAX_SEEDS)
        if not count or count > most:
            raise InputError(
                f"Malformed cohort {cohort!r}. Write {chosen.name}:COUNT, from 1 to {most:,}."
            )
        self._check_width(chosen.seeds.head(count))
        takes_next = chosen.role == "validation" and (chosen in BUNDLED or bool(colon))
        return Draw(f"{chosen.name}:{count}", chosen.seeds, count, takes_next)

    def take(self, draw: Draw, policies: Sequence[Entry]) -> Seeds:
        """The seeds themselves. A game with few openings gets each of them once."""
        trained = (span for policy in policies for span in policy.traits.trained_on)
        avoided = self.spent() | Seeds.of(trained) if draw.open else Seeds()
        if (openings := self._game.openings) is None:
            seeds = (draw.pool - avoided).head(draw.count)
        else:
            seeds = _new_openings(
                draw.pool.head(openings if draw.open else draw.count), avoided, openings
            )
            seeds = seeds.head(draw.count)
        if draw.open and len(seeds) < min(draw.count, self._game.openings or draw.count):
            left = f"{len(seeds):,} unspent {'openings' if openings else 'seeds'}"
            raise InputError(
                f"{draw.label} has only {left} left. Ask for fewer, or bring new ones."
            )
        return seeds

    def uses(self) -> dict[tuple[str, str], Seeds]:
        """The seeds of each (run, purpose)."""
        spans: dict[tuple[str, str], list[Span]] = defaultdict(list)
        for use in self._store.runs.seed_uses(self._game.family):
            spans[use.run, use.purpose].append((use.first, use.count))
        return {key: Seeds.of(each) for key, each in spans.items()}

    def spent(self) -> Seeds:
        return Seeds.of(span for seeds in self.uses().values() for span in seeds.spans).sorted()

    def with_role(self, *roles: str) -> Seeds:
        cohorts = (cohort for cohort in self.cohorts() if cohort.role in roles)
        return Seeds.of(span for cohort in cohorts for span in cohort.seeds.spans)

    def overlap(self, seeds: Seeds, others: Seeds) -> Seeds:
        return seeds.modulo(self._game.openings) & others.modulo(self._game.openings)

    def admit(
        self, seeds: Seeds, policies: Sequence[Entry], *, final_stage: bool = False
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
        if len(reserved) == len(seeds):
            return Evidence(
                "confirmatory", "nobody had seen these seeds when the run was registered"
            )
        for policy in policies:
            if self.overlap(seeds, Seeds.of(policy.traits.trained_on)):
                return Evidence("exploratory", f"{policy.label} was trained on some of these seeds")
        if reserved:
            return Evidence("exploratory", "only some of these seeds are reserved for confirming")
        role = next((each.role for each in self.cohorts() if not seeds - each.seeds), "these")
        return Evidence(
            "exploratory", f"{role} seeds are reusable; only validation or final seeds confirm"
        )

    def _refuse_spent(self, reserved: Seeds, policies: Sequence[Entry], count: int) -> None:
        users = {f"{_PURPOSES[why]} run {run}": seeds for (run, why), seeds in self.uses().items()}
        users |= {
            f"used to train {each.label}": Seeds.of(each.traits.trained_on) for each in policies
        }
        for user, seeds in users.items():
            if spent := self.overlap(reserved, seeds):
                what = "Openings" if self._game.openings else "Seeds"
                raise InputError(
                    f"{what} {spent} are spent: {user}. They cannot confirm anything again. "
                    f"For fresh seeds, use the cohort validation:{count}."
                )

    def _check_width(self, seeds: Seeds) -> None:
        largest, bits = max(map(sum, seeds.spans)) - 1, self._game.seed_bits
        if largest >> bits:
            raise InputError(
                f"Seed {spell(largest)} is too large: {self._game.label} takes up to"
                f" {spell(2**bits - 1)}."
            )


def _new_openings(pool: Seeds, avoided: Seeds, openings: int) -> Seeds:
    """The seeds of `pool` whose openings neither `avoided` nor an earlier seed gives."""
    seen = {first + i for first, count in avoided.modulo(openings).spans for i in range(count)}
    fresh = []
    for first, count in pool.spans:
        for seed in range(first, first + min(count, openings)):
            if seed % openings not in seen:
                seen.add(seed % openings)
                fresh.append((seed, 1))
    return Seeds.of(fresh)
