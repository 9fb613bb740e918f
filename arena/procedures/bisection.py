"""Finds the version at which a series lost strength, and confirms that step on fresh seeds."""

from __future__ import annotations

from collections.abc import Callable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.coordinator.proposal import Plan, Proposal, Steps
from arena.design.drafting import Drafter
from arena.design.loader import Loader
from arena.design.model import Design
from arena.design.refusals import Refusal, Refused
from arena.design.request import Request
from arena.design.rosters.file import read_roster
from arena.design.runs import Run
from arena.design.series import is_range
from arena.design.sides import Absent, Side
from arena.design.terms import gates_for
from arena.errors import InputError
from arena.gates.gate import default_gate, objectives_of
from arena.judging.judge import verdict_row
from arena.judging.summary import Failure, Identity, MatchSummary, identities_of, summary_of
from arena.procedures.procedure import Diverged, Stepwise
from arena.seeds.ledger import SeedRequest
from arena.specs.recipe import digest
from arena.stats.bisection import Bisection, Test

BISECTION = "bisection"
_CONFIRMATION = "confirmation"
_FEWEST_SEEDS = 16
Load = Callable[[str], Side | Absent]


class _Terms(Struct, frozen=True):
    versions: list[str]  # from the good one to the bad one
    confirming: SeedRequest
    recipe: str  # the hash of what the roster says of how a version is built and played


class Probe(Struct, frozen=True, kw_only=True):
    """One test of the search: a version's difference from the good one."""

    run: str
    side: Identity
    pairs: int
    difference: float
    error: float | None  # its standard error


class BisectSummary(Struct, frozen=True, kw_only=True):
    run: str
    verdict: str  # `complete` if it names a version, `inconclusive` if none, or else `invalid`
    evidence: str = "exploratory"
    side: str | None = None  # this, `commit` and `subject` are of the version that it names
    commit: str | None = None
    subject: str | None = None
    suspects: list[str] = []  # that version, after any just before it that could not play
    good: Identity
    bad: Identity
    versions: int
    loss: float | None = None  # from the good version to the bad one
    loss_error: float | None = None
    probes: list[Probe] = []
    skipped: list[Absent] = []
    confirmation: MatchSummary | None = None  # of the version before the step against the one after
    games: int = 0
    failures: list[Failure] = []


class Bisect(Stepwise):
    """Its design has the bad version and the good one. Others are built as they are wanted."""

    is_listed = is_one_table = False

    def steps_for(self, loader: Loader, design: Design, request: Request) -> Steps:
        roster = read_roster(loader.base / (request.roster or ""))
        drafter = Drafter(loader, request, request.command, roster)
        return self.steps(design, _loading(drafter, msgspec.convert(self.run.plan, _Terms)))

    def steps(self, design: Design, load: Load | None = None) -> Steps:
        walk = _Walk(self.run, design, load)
        while test := walk.next_test():
            if not walk.tell(test, (yield walk.proposal_for(test))):
                break
        summary = walk.summary()
        if summary.verdict != "invalid" and walk.search.has_loss:
            gates = gates_for(
                [default_gate(design.first.main_metric, False)], self.resolver, design
            )
            confirmation = walk.confirmation([each.text for each in gates], objectives_of(gates))
            summary = walk.confirmed(summary, (yield confirmation))
        return verdict_row(summary.verdict, summary)

    def summary(self) -> BisectSummary | None:
        verdict = self.run.verdict()
        return msgspec.json.decode(verdict.document, type=BisectSummary) if verdict else None


class _Walk:
    """The search, with the runs that it has led to."""

    def __init__(self, run: Run, design: Design, load: Load | None) -> None:
        self._run, self._design, self._load = run, design, load
        self._terms = terms = msgspec.convert(run.plan, _Terms)
        self.search = Bisection(len(terms.versions), design.first.seeds.count)
        self._bad, self._good = design.first.sides
        self._known: dict[str | None, Side | Absent] = {it.name: it for it in self._stored()}
        self._known |= {terms.versions[0]: self._good, terms.versions[-1]: self._bad}
        self._left = design.first.seeds.pool
        self._matches: list[MatchSummary] = []
        self._skipped: list[Absent] = []
        self._width = 0.0  # of the range of a difference

    def _stored(self) -> list[Side | Absent]:
        """What is known of each version, so that neither resuming nor `verify` builds it."""
        steps = [each.located() for each in self._run.children()]
        verdict = self._run.verdict()
        last = msgspec.json.decode(verdict.document, type=BisectSummary).skipped if verdict else []
        sides = [side for each in steps for side in each.first.sides]
        return [*last, *(it for each in steps for it in each.absent), *sides]

    def next_test(self) -> Test | None:
        """Of a version that can play. None once the search is over, or its cohort is used up."""
        while (test := self.search.ask()) and not self._can_play(test.version):
            pass
        return test if test and test.seeds <= len(self._left) else None

    def proposal_for(self, test: Test) -> Proposal:
        seeds = self._left.head(test.seeds)
        self._left -= seeds
        design = self._match(
            test.version, 0, SeedRequest(str(seeds), seeds, len(seeds), open=False)
        )
        return Proposal(design, step=f"test {len(self._matches) + 1}")

    def tell(self, test: Test, run: Run) -> bool:
        """Whether to go on. A version between the ends that has a fault is skipped."""
        self._matches.append(match := _match_of(run))
        if match.verdict == "invalid":
            fault = next(each for each in match.failures if each.stands)
            is_own = fault.policy == run.part.sides[0].title != self._bad.title
            if is_own:
                error = f"It {fault.message}".partition("\n")[0]
                self._skip(
                    test.version, Absent(fault.policy or "", error, commit=run.part.sides[0].commit)
                )
            return is_own
        delta = match.adjusted_delta or match.delta
        if delta.assumed:
            self._width = max(self._width, delta.assumed.high - delta.assumed.low)
        self.search.tell(test, delta.mean or 0.0, delta.sd or 0.0, match.pairs)
        return match.pairs > 1 or test.version != len(self._terms.versions) - 1

    def confirmation(self, gates: list[str], objectives: list[str]) -> Proposal:
        while not all(map(self._can_play, step := self.search.step())):
            pass
        seeds = self._terms.confirming.first(self.search.seeds_to_confirm(self._width))
        design = replace(self._match(*step, seeds), gates=gates, objectives=objectives)
        return Proposal(design, step=_CONFIRMATION)

    def summary(self) -> BisectSummary:
        played, (bad, good) = [it for it in self._matches if it.pairs], identities_of(self._design)
        skipped = {each.name for each in self._skipped}
        standing = [
            it
            for each in self._matches
            for it in each.failures
            if it.stands and it.policy not in skipped
        ]
        loss, error = self.search.loss if played else (None, None)
        return BisectSummary(
            run=self._run.row.name,
            verdict="invalid" if standing else "inconclusive",
            good=good,
            bad=bad,
            versions=len(self._terms.versions),
            loss=loss,
            loss_error=error,
            probes=list(map(_probe, played)),
            skipped=self._skipped,
            games=sum(map(_games, played)),
            failures=standing,
        )

    def confirmed(self, summary: BisectSummary, run: Run) -> BisectSummary:
        match, (before, after) = _match_of(run), self.search.step()
        summary = replace(
            summary,
            verdict={"pass": "complete", "invalid": "invalid"}.get(match.verdict, "inconclusive"),
            evidence=match.evidence,
            confirmation=match,
            skipped=self._skipped,
            games=summary.games + _games(match),
            failures=[each for each in match.failures if each.stands],
        )
        if match.verdict != "pass":
            return summary
        found, suspects = match.baseline, self._terms.versions[before + 1 : after + 1]
        return replace(
            summary, side=found.name, commit=found.commit, subject=found.subject, suspects=suspects
        )

    def _can_play(self, version: int) -> bool:
        """It is built if that is still to do, and skipped from now on if it cannot."""
        if (name := self._terms.versions[version]) not in self._known:
            if self._load is None:
                raise Diverged(f"none of its steps has played {name}")
            self._known[name] = self._load(name)
        if isinstance(found := self._known[name], Absent):
            self._skip(version, found)
        return isinstance(found, Side)

    def _skip(self, version: int, absent: Absent) -> None:
        self.search.skipped.add(version)
        self._skipped.append(absent)

    def _match(self, candidate: int, baseline: int, seeds: SeedRequest) -> Design:
        one, other = (self._known[self._terms.versions[it]] for it in (candidate, baseline))
        assert isinstance(one, Side) and isinstance(other, Side)
        sides = [replace(one, role="candidate"), replace(other, role="baseline")]
        design = self._design.with_parts(lambda it: replace(it.with_sides(sides), seeds=seeds))
        return replace(design, paired=True, absent=list(self._skipped))


def _match_of(run: Run) -> MatchSummary:
    summary = summary_of(run)
    assert isinstance(summary, MatchSummary)
    return summary


def _games(match: MatchSummary) -> int:
    return (match.pairs + match.repeats) * match.block_games


def _probe(match: MatchSummary) -> Probe:
    delta, own = match.adjusted_delta or match.delta, match.candidate
    side = Identity(**{name: getattr(own, name) for name in Identity.__struct_fields__})
    error = None if delta.sd is None else delta.sd / match.pairs**0.5
    return Probe(
        run=match.run, side=side, pairs=match.pairs, difference=delta.mean or 0.0, error=error
    )


def propose_bisection(drafter: Drafter, request: Request) -> Proposal:
    [text], entrants = request.subjects, drafter.first
    versions = (
        entrants.expanded([text]) if drafter.roster and is_range(text.partition("@")[2]) else []
    )
    if len(versions) < 2 or not entrants.names_of(versions[:1]):
        raise InputError(
            f"{text!r} is not a range of two versions or more. Write SIDE@GOOD..BAD, for a side of"
            " --roster that is in git."
        )
    design = drafter.design(drafter.pair(versions[-1], versions[0]))
    if design.pooled:
        raise Refused(Refusal.BISECTING_SEVERAL, text)
    ledger, base = drafter.loader.ledger(design.first.game), drafter.loader.base
    seeds = ledger.request(request.bisect_cohort, None, base)
    if seeds.count < _FEWEST_SEEDS:
        raise InputError(f"A test needs at least {_FEWEST_SEEDS} seeds. Give --cohort tune:COUNT.")
    design = design.with_parts(lambda part: replace(part, seeds=seeds))
    drafter.refuse_reserved(design)
    confirming = ledger.request(f"validation:{seeds.count}", None, base)
    terms = _Terms(versions, confirming, _recipe_of(drafter, versions[0]))

    def steps(run: Run) -> Steps:
        return Bisect(run, drafter.loader.resolver).steps(design, _loading(drafter, terms))

    return Proposal(design, Plan(BISECTION, terms, steps, f"Bisection of {text}"))


def _recipe_of(drafter: Drafter, version: str) -> str:
    [listed] = drafter.first.roster_loader.versions.listed(version).values()
    return digest([listed.table.policy, listed.table.build])


def _loading(drafter: Drafter, terms: _Terms) -> Load:
    def load(name: str) -> Side | Absent:
        if _recipe_of(drafter, terms.versions[0]) != terms.recipe:
            raise InputError("The roster now builds or plays this side otherwise. Restore it.")
        [sides] = drafter.those_that_play([name])
        return sides[0] if sides else drafter.absent[0]

    return load
