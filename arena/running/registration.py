"""Registers a proposal: takes its seeds, records what was known, and gives it its lineups."""

from __future__ import annotations

import msgspec
from msgspec.structs import asdict

from arena.running.runs import PLAYED_KINDS, Details, Proposal, Run
from arena.running.sides import Participants
from arena.seeds.ledger import RESERVED, Evidence, Ledger
from arena.seeds.ranges import Seeds
from arena.specs.recipe import digest
from arena.store.documents import from_json
from arena.store.runs import RunRow
from arena.store.store import Store

Heir = tuple[str, tuple[str, ...]]  # a lineup's key, and the names in its seats or else none


def register(store: Store, ledger: Ledger, proposal: Proposal, fresh: bool) -> RunRow:
    """The run to carry on, or else a new one. One transaction, so no two take the same seeds."""
    earlier, _, _ = _admit(store, ledger, proposal)  # A refusal or a reprint writes nothing.
    if earlier and not fresh:
        return earlier
    with store.writing():
        earlier, seeds, evidence = _admit(store, ledger, proposal)
        if earlier and not fresh:
            return earlier
        participants = proposal.participants
        rows = store.runs.of_family(participants.game.family)
        others = [Run.load(store, row) for row in rows if row.kind in PLAYED_KINDS]
        row = store.runs.add(
            proposal.kind,
            msgspec.to_builtins(proposal.registration(seeds)),
            _details(ledger, proposal, seeds, evidence, others),
            request=proposal.request,
            family=participants.game.family,
            parent=proposal.parent,
        )
        store.runs.add_seeds(row.id, "play", seeds.spans)
        store.runs.add_seeds(row.id, "look", ledger.marks(seeds).spans)
        store.runs.add_seeds(row.id, "training", ledger.trained(participants.components).spans)
        # Even a fresh halving keeps the games of its own earlier rounds, which are the newest.
        reuses = not fresh or (proposal.round is not None and proposal.round.number > 1)
        _seat(store, row.id, proposal, _inheritable(proposal, seeds, others) if reuses else None)
        return row


def candidates_of(participants: Participants) -> set[str]:
    """The fingerprints of the sides that were tried, as against those that they were tried on."""
    return {each.fingerprint for each in participants.sides if each.role != "baseline"}


def _admit(
    store: Store, ledger: Ledger, proposal: Proposal
) -> tuple[RunRow | None, Seeds, Evidence]:
    """The last attempt at this run, if any; its seeds; and the evidence of a new attempt."""
    participants = proposal.participants
    asked = store.runs.latest(request=proposal.request)
    if proposal.imported:
        reason = (
            f"these games were imported from {proposal.imported.source}, and not registered first"
        )
        return asked, proposal.seeds.pool, Evidence("exploratory", reason)
    if asked:
        seeds = Seeds(tuple(store.runs.spans(asked.id, "play")))
    else:
        seeds = ledger.take(proposal.seeds, participants.components)
        ledger.refuse_fitted(seeds, participants.adjuster)
    # The same run may have been registered under another spelling of its seeds.
    if earlier := store.runs.latest(hash=digest(msgspec.to_builtins(proposal.registration(seeds)))):
        return earlier, seeds, _second_look(earlier)
    return None, seeds, ledger.admit(seeds, participants.policies, final_stage=proposal.final_stage)


def _second_look(earlier: RunRow) -> Evidence:
    evidence = from_json(earlier.details, Details).evidence
    if evidence.label == "exploratory":
        return evidence
    return Evidence("exploratory", f"these seeds were already seen in run {earlier.name}")


def _details(
    ledger: Ledger, proposal: Proposal, seeds: Seeds, evidence: Evidence, others: list[Run]
) -> Details:
    participants = proposal.participants
    tried, confirmations = candidates_of(participants), []
    reserved, marks, uses = ledger.with_role(*RESERVED), ledger.marks(seeds), ledger.uses()
    for other in others:
        if marks & uses.get((other.row.name, "look"), Seeds()):
            tried |= candidates_of(other.details)
        same_baseline = other.details.sides[-1].fingerprint == participants.sides[-1].fingerprint
        if proposal.kind == other.row.kind == "match" and same_baseline and other.seeds & reserved:
            confirmations.append(other.row.name)
    return Details(
        **asdict(participants),
        cohort=proposal.seeds.label,
        seeds_asked=proposal.seeds.count,
        evidence=evidence,
        candidates_tried=len(tried),
        earlier_confirmations=confirmations,
        absent=proposal.absent,
        dropped=proposal.dropped,
    )


def _inheritable(proposal: Proposal, seeds: Seeds, others: list[Run]) -> dict[Heir, int]:
    """The lineups of the earlier tournaments that this one extends, or of its roster's."""
    mine = {each.fingerprint for each in proposal.participants.policies}
    found: dict[Heir, int] = {}
    for other in (it for it in others if proposal.kind == it.row.kind == "tournament"):
        edition = other.registration.edition
        same_roster = edition and proposal.edition and edition.roster == proposal.edition.roster
        earlier_round = (
            proposal.round and other.registration.round and proposal.parent == other.row.parent
        )
        extended = seeds == other.seeds and mine.issuperset(other.registration.policies)
        if same_roster or earlier_round or extended:
            for lineup in other.lineups:
                titles = tuple(side.title for side in other.seated(lineup))
                found[lineup.key, titles] = found[lineup.key, ()] = lineup.id
    return found


def _seat(store: Store, run: int, proposal: Proposal, inheritable: dict[Heir, int] | None) -> None:
    """Give each seating its lineup. With no `inheritable` at all, nothing is reused."""
    policies, seatings = proposal.participants.policies, proposal.format.seatings
    heirs = [(proposal.key(it), tuple(policies[i].title for i in it)) for it in seatings]
    # Games that are not repeatable count for one seating only, even between twins. Those that
    # were played under the same names have the first claim.
    by_name = [(inheritable or {}).get(heir) for heir in heirs]
    taken, claimed = set[int | None](), set(by_name)
    shared: dict[str, int] = {}
    lineups = []
    for seating, (key, _), own in zip(seatings, heirs, by_name, strict=True):
        shares, lineup = proposal.shares(seating), shared.get(key)
        if lineup is None and inheritable is not None and shares:
            lineup = store.runs.shared_lineup(key)
        elif lineup is None and inheritable is not None:
            other = inheritable.get((key, ()))
            lineup = own or (None if other in claimed else other)
            lineup = None if lineup in taken else lineup
        if lineup is None:
            lineup = store.runs.add_lineup(run, key, shares)
        if shares:
            shared[key] = lineup
        taken.add(lineup)
        lineups.append((lineup, seating))
    store.runs.add_seatings(run, lineups)
