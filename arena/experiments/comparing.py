"""Registers a comparison of groups, or over a suite, and plays a tournament for each game."""

from __future__ import annotations

import math
from collections.abc import Sequence

from msgspec.structs import asdict, replace

from arena.errors import InputError, suggest
from arena.experiments.entrants import Asked, Entrants
from arena.experiments.lifecycle import register_parent, run_experiment
from arena.experiments.matches import play_part, register_part, rehearsed
from arena.experiments.terms import limits_for
from arena.results.comparisons import judge_comparison
from arena.rosters.file import GameTable, Roster
from arena.running.comparisons import (
    COMPARISON,
    Comparison,
    ComparisonDetails,
    Design,
    Part,
    members_by_side,
)
from arena.running.formats import check_format
from arena.running.gate_syntax import parse_gate
from arena.running.gates import default_gate, objectives_of
from arena.running.runs import Proposal, RunKind
from arena.running.sides import Role
from arena.running.workspace import Workspace
from arena.specs.syntax import one_or_many
from arena.specs.toml_file import at
from arena.store.runs import RunRow, VerdictRow

_FOR_SINGLE_POLICIES = ("sprt", "gauntlet", "games_each", "halving", "anchor", "watch")


def is_comparison(asked: Asked, names: Sequence[str] | None) -> bool:
    """Whether it is over a suite, or one of these sides is a group. None is every side."""
    if asked.roster is None:
        return False
    return bool(asked.roster.file.games) or asked.roster.has_group(names)


def compare(
    workspace: Workspace, asked: Asked, contest: RunKind, texts: Sequence[str]
) -> Comparison:
    return Comparison.load(
        workspace.store, run_experiment(workspace, _Comparing(workspace, asked, contest, texts))
    )


def for_each_game(asked: Asked) -> dict[str | None, Asked]:
    """By the suite's names for them. `--game` may pick one of those."""
    roster, options = asked.roster, asked.options
    if roster is None or not roster.file.games:
        return {None: asked}
    games = _checked_games(roster)
    if options.game is not None:
        if options.game not in games:
            hint = suggest(options.game, games)
            raise InputError(f"{options.game!r} is no game of the suite in {roster.path}. {hint}")
        games = {options.game: games[options.game]}
    capped = options.max_moves is not None and "max_moves" not in asked.from_roster

    def of(name: str, table: GameTable) -> Asked:
        cap = options.max_moves if capped else table.max_moves or options.max_moves
        own = replace(options, game=table.game, max_moves=cap)
        return Asked(own, roster.in_game(name), {*asked.from_roster, "game"})

    return {name: of(name, table) for name, table in games.items()}


def _checked_games(roster: Roster) -> dict[str, GameTable]:
    if roster.file.game is not None:
        raise InputError(f"{roster.path} has both `game` and [games]. Remove one of them.")
    for name, table in roster.file.games.items():
        with at(roster.path, f"games.{name}"):
            if table.low is None or table.high is None:
                raise InputError(
                    "A suite adds up its games, so each needs `low` and `high`: the scores that"
                    " count as 0 and as 1, such as those of random and of perfect play."
                )
            if not (table.low < table.high and math.isfinite(table.high - table.low)):
                raise InputError(f"low must be below high, not {table.low:g} and {table.high:g}.")
    return roster.file.games


class _Comparing:
    def __init__(
        self, workspace: Workspace, asked: Asked, contest: RunKind, texts: Sequence[str]
    ) -> None:
        self._workspace, self._asked, self._contest = workspace, asked, contest
        own = _FOR_SINGLE_POLICIES[:1] if contest == "match" else _FOR_SINGLE_POLICIES[1:]
        for name in (each for each in own if getattr(asked.options, each)):
            raise InputError(
                f"--{name.replace('_', '-')} is for single policies in one game, and not for groups"
                " or suites. Leave it out."
            )
        proposals = {key: self._proposal(each, texts) for key, each in for_each_game(asked).items()}
        self._proposals = {key or it.participants.game.label: it for key, it in proposals.items()}
        self._first = next(iter(proposals.values()))
        _check_members(self._proposals)
        metrics = {name: each.participants.metrics for name, each in self._proposals.items()}
        gates = one_or_many(asked.options.gates) or [
            default_gate(self._first.participants.main_metric)
        ]
        self._gates = [
            parse_gate(it, workspace.resolver, metrics) for it in gates if contest == "match"
        ]

    def register(self) -> RunRow:
        assert self._asked.roster
        games, participants = self._asked.roster.file.games, self._first.participants

        def part(name: str, proposal: Proposal) -> Part:
            table = games.get(name, GameTable(game=name, low=0.0, high=1.0))
            assert table.low is not None and table.high is not None
            return Part(name=name, low=table.low, high=table.high, request=proposal.request)

        def details() -> ComparisonDetails:
            # Every game is tried before any takes its seeds.
            self._proposals = {
                key: rehearsed(self._workspace, it) for key, it in self._proposals.items()
            }
            title = (" vs " if self._contest == "match" else ", ").join(
                members_by_side(participants)
            )
            return ComparisonDetails(
                **asdict(participants), title=title, cohort=self._first.seeds.label
            )

        design = Design(
            **asdict(participants.registered()),
            kind="comparison",
            contest=self._contest,
            suite=bool(games),
            parts=[part(*each) for each in self._proposals.items()],
            gates=[gate.text for gate in self._gates],
            objectives=objectives_of(self._gates),
        )
        return register_parent(self._workspace, COMPARISON, design, details)

    def play(self, row: RunRow) -> None:
        for name, proposal in self._proposals.items():
            register_part(self._workspace, row, name, proposal)
        for name, proposal in self._proposals.items():
            play_part(self._workspace, row, name, proposal)

    def judge(self, row: RunRow) -> VerdictRow:
        store = self._workspace.store
        return judge_comparison(store, Comparison.load(store, row), self._gates)

    def _proposal(self, asked: Asked, texts: Sequence[str]) -> Proposal:
        entrants = Entrants(self._workspace, asked)
        roles: Role | list[Role] = ["candidate", "baseline"]
        if self._contest == "tournament":
            texts, roles = [*texts, *entrants.others_than(texts)], "entrant"
        participants = entrants.participants(entrants.sides(texts, roles, groups=True))
        if len(members_by_side(participants)) < len(texts):
            raise InputError("A side is named twice. Name each once.")
        check_format(participants)
        proposal = Proposal(
            kind="tournament",
            participants=participants,
            seeds=entrants.seeds(participants.game),
            limits=limits_for(participants, asked.options),
            trust_work=asked.options.trust_work,
            of_comparison=True,
        )
        if len(texts) < 2 and proposal.format.sides_meet:
            raise InputError("Members never meet their own group. Name a second side.")
        return proposal


def _check_members(proposals: dict[str, Proposal]) -> None:
    """Members stand for independent training runs, and every game must weigh a side alike."""
    counts: dict[str, tuple[str, int]] = {}
    for game, proposal in proposals.items():
        for name, members in members_by_side(proposal.participants).items():
            firsts = {each.fingerprint: each for each in reversed(members)}
            for twin in (each for each in members if firsts[each.fingerprint] is not each):
                raise InputError(
                    f"{firsts[twin.fingerprint].title} and {twin.title} are one policy, so they are"
                    " not two training runs. Remove one, or put {member} in the side's policy."
                )
            other, count = counts.setdefault(name, (game, len(members)))
            if count != len(members):
                raise InputError(
                    f"{name} has {count} members in {other}, and {len(members)} in {game}. Give it"
                    " as many in each: to drop the runs that failed would flatter it."
                )
    if len({each.format.sides_meet for each in proposals.values()}) > 1:
        raise InputError("The sides would meet in some games of the suite only. Split it in two.")
