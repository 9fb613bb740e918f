"""Checks a match or a tournament whole, before anything is registered."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from arena.errors import InputError, suggest
from arena.experiments.editions import as_edition, last_edition, with_games_each
from arena.experiments.entrants import Entrants
from arena.experiments.terms import gates_for, limits_for, sprt_for
from arena.results.anchor import parse_anchor
from arena.rosters.loading import Loaded
from arena.running.events import Caution
from arena.running.formats import check_format
from arena.running.gates import default_gate
from arena.running.reuse import check_twins
from arena.running.runs import Proposal
from arena.running.sides import Participants, Side, labels_of, without_repeats
from arena.running.workspace import Workspace
from arena.specs.syntax import one_or_many


class TooFewSides(InputError):
    """A roster has too few sides that can play. More may yet be handed in."""


def propose_match(workspace: Workspace, entrants: Entrants, sides: Sequence[Side]) -> Proposal:
    options, participants = entrants.options, entrants.participants(sides)
    check_format(participants)
    limits = limits_for(participants, options)
    with entrants.reading("sprt"):
        test = sprt_for(
            participants, options.sprt, model=options.model, alpha=options.alpha, beta=options.beta
        )
    texts = one_or_many(options.gates) or ([] if test else [default_gate(participants.main_metric)])
    seeds = entrants.seeds(participants.game, sequential=test is not None)
    with entrants.reading("gates"):
        gates = gates_for(texts, workspace.resolver, participants, limits)
    return Proposal(
        kind="match",
        participants=participants,
        seeds=seeds,
        limits=limits,
        gates=gates,
        sprt=test,
        trust_work=options.trust_work,
    )


def propose_tournament(
    workspace: Workspace, entrants: Entrants, named: Sequence[Side], loaded: Loaded
) -> Proposal:
    """`named` are the sides on the command line, and `loaded` the rest of the roster."""
    options, roster, sides = entrants.options, entrants.roster, [*named, *loaded.sides.values()]
    if roster and not sides:
        raise _too_few(entrants, loaded)
    participants = entrants.participants(sides)
    if roster and len(sides) < min(participants.game.seats, 2) and not participants.field:
        raise _too_few(entrants, loaded)
    limits = limits_for(participants, options)
    check_twins(workspace, participants, limits)
    participants = _entered_once(workspace, participants)
    check_format(participants, options.gauntlet)
    with entrants.reading("anchor"):
        _check_anchor(options.anchor, participants, [each.name for each in loaded.absent])
    proposal = Proposal(
        kind="tournament",
        participants=participants,
        seeds=entrants.seeds(participants.game),
        limits=limits,
        gauntlet=options.gauntlet,
        trust_work=options.trust_work,
    )
    if options.halving:  # Its rounds are parts of one run, and no editions.
        return dataclasses.replace(
            with_games_each(proposal, options.games_each, None), absent=loaded.absent
        )
    last = last_edition(workspace.store, roster) if roster else None
    proposal = with_games_each(proposal, options.games_each, last)
    return (
        as_edition(workspace.store, proposal, roster, loaded.absent, last) if roster else proposal
    )


def _check_anchor(anchor: str | None, participants: Participants, absent: list[str]) -> None:
    """Before play, and not when the ratings are ready."""
    if anchor is None:
        return
    name, sides = parse_anchor(anchor)[0], participants.sides
    if participants.game.scoring != "outcome":
        raise InputError("--anchor sets a rating in Elo, and these games are scored in points.")
    if not any(side.answers_to(name) for side in sides) and name not in labels_of(sides):
        why = "It could not be loaded." if name in absent else suggest(name, labels_of(sides))
        raise InputError(f"The anchor {name!r} is no side here. {why}")


def _too_few(entrants: Entrants, loaded: Loaded) -> TooFewSides:
    assert entrants.roster
    errors = "".join(f"\n{each.name}: {each.error}" for each in loaded.absent)
    return TooFewSides(
        f"{entrants.roster.path} has too few sides that can play: {len(loaded.sides)}. Add some;"
        f" `arena new-bot` writes a starter.{errors}"
    )


def _entered_once(workspace: Workspace, participants: Participants) -> Participants:
    kept = without_repeats(participants.sides)
    firsts, entered = {each.player: each for each in reversed(kept)}, set(map(id, kept))
    for side in participants.sides:
        if id(side) not in entered:
            text = f"{side.title} has the fingerprint of {firsts[side.player].title}"
            workspace.emit(Caution(f"{text}, so it is entered once."))
    return participants.with_sides(kept)
