"""Proposes matches and tournaments."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from arena.checks.practice import Practice
from arena.checks.trials import check_twins
from arena.coordinator.proposal import Proposal
from arena.design.drafting import Drafter
from arena.design.entrants import roster_name
from arena.design.model import Design
from arena.design.refusals import Refusal, Refused
from arena.design.runs import last_tournament
from arena.design.samples import with_meetings
from arena.design.sides import labels_of
from arena.errors import InputError, suggest
from arena.judging.anchor import parse_anchor
from arena.judging.leaderboard import can_be_rated
from arena.procedures.halving import halving_plan


def propose_match(drafter: Drafter, candidate: str, baseline: str) -> Proposal:
    return Proposal(drafter.with_test(drafter.design(drafter.pair(candidate, baseline))))


def propose_tournament(drafter: Drafter, texts: Sequence[str]) -> Proposal:
    """Of these sides, and the rest of any roster."""
    loader, options, roster = drafter.loader, drafter.first.options, drafter.roster
    whole, practice = drafter.design(drafter.everyone(texts)), Practice(loader.workers, loader.emit)
    design = drafter.entered_once(whole)
    if len(design.first.sides) < len(whole.first.sides):  # The run will not see those twins.
        check_twins(practice, whole.first)
    design = replace(
        design.with_parts(lambda part: replace(part, gauntlet=bool(options.gauntlet))),
        games_each=options.games_each,
        roster=roster_name(loader.store, roster) if roster else None,
        absent=drafter.absent,
    )
    check_tournament(drafter, design)
    if options.halving:
        drafter.refuse_reserved(design)
        with_meetings(design)  # Its rounds choose their own. This only checks that they can.
        return Proposal(
            design, halving_plan(design, loader.resolver), practice_games=practice.games
        )
    last = last_tournament(loader.store, design.roster)
    design = with_meetings(design, last.design if last else None)
    return Proposal(design, practice_games=practice.games)


def check_tournament(drafter: Drafter, design: Design) -> None:
    _check_sides(design)
    with drafter.first.reading("anchor"):
        _check_anchor(drafter.first.options.anchor, design)


def _check_sides(design: Design) -> None:
    part = design.first
    if part.gauntlet and not part.sides_meet:
        raise Refused(Refusal.NOBODY_MEETS, part.game.label)
    if part.sides_meet and len(part.members) < 2:
        raise InputError(
            f"{part.game.label} has {part.game.seats} seats, and a side never meets itself or its"
            " own group. Name at least two different policies, or give --field."
        )
    if design.pooled and len(set(part.side_names)) < len(part.members):
        raise InputError("A side is named twice. Name each once.")


def _check_anchor(anchor: str | None, design: Design) -> None:
    """Before play, and not when the ratings are ready."""
    if anchor is None:
        return
    name, sides = parse_anchor(anchor)[0], design.first.sides
    if not can_be_rated(design):
        raise Refused(Refusal.ANCHOR_IN_POINTS)
    known = design.first.side_names if design.pooled else labels_of(sides)
    if name not in known and (design.pooled or not any(it.answers_to(name) for it in sides)):
        is_absent = any(each.name == name for each in design.absent)
        why = "It could not be loaded." if is_absent else suggest(name, known)
        raise InputError(f"The anchor {name!r} is no side here. {why}")
