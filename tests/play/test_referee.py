"""The referee, alone: no workers and no store."""

import time
from types import SimpleNamespace

import pytest

import arena
from arena.hosts.faults import fault_of
from arena.hosts.pulse import PULSE_BYTES
from arena.play.episode import LiveGame
from arena.play.player import Player
from arena.play.records import Limits
from arena.play.referee import Referee
from arena.play.replay import replay_problem
from arena.plugin.members import GameMembers, PolicyMembers, read_members


class Relay:
    """Seat 2 moves alone, then seats 0 and 1 at once. Each scores what it played."""

    def __init__(self, log):
        self.log, self.end, self.scores, self.to_act = log, None, [0, 0, 0], [2]

    def observe(self, seat):
        self.log.append(("observe", seat))
        return SimpleNamespace(secret=seat, legal=[0, 1, 2, 9])

    def play(self, actions):
        self.log.append(("play", actions))
        for seat, action in actions.items():
            if action == 9:
                raise arena.IllegalAction("nine", **({"seat": seat} if seat == 1 else {}))
            self.scores[seat] += action
        self.end, self.to_act = (None if 2 in actions else "done"), [0, 1]

    def metrics(self):
        return {"double": [2 * each for each in self.scores], "total": sum(self.scores)}


def play(*policies, limits=None, max_moves=10, outcome=False, start=None):
    """The record or the fault of one game, the game, and what its episode was asked."""
    log = []
    members = GameMembers(
        start=start or (lambda seed: Relay(log)),
        seats=len(policies),
        metrics=() if start else ("double", "total"),
    )
    game = LiveGame(members, outcome, (0.0, 1.0) if outcome else (-5.0, 2.0))
    players = [
        Player(getattr(each, "act", each), read_members(PolicyMembers, each), own)
        for each, own in zip(policies, limits or [Limits(max_moves)] * len(policies), strict=True)
    ]
    pulse = memoryview(bytearray(PULSE_BYTES)).cast("q")
    try:
        return Referee(game, players, Limits(max_moves), pulse).play(7), game, log
    except Exception as error:
        return fault_of(pulse, error), game, log


def always(action):
    return lambda observation, budget: action


def own_seat(observation, budget):
    return observation.secret


def test_seats_that_move_at_once_are_all_asked_first_and_see_only_their_own():
    record, game, log = play(own_seat, own_seat, own_seat)
    assert log == [
        ("observe", 2),
        ("play", {2: 2}),
        ("observe", 0),
        ("observe", 1),
        ("play", {0: 0, 1: 1}),
    ]
    assert (tuple(record.scores), record.moves, record.end) == ((0, 1, 2), 2, "done")
    assert [seat.metrics for seat in record.seats] == [{"double": it} for it in (0, 2, 4)]
    assert record.metrics == '{"double":0.0,"total":3}'
    assert replay_problem(game, record, Limits(10)) is None
    record.seats[2].score = 1.5
    assert "seat 2 is 1.5" in replay_problem(game, record, Limits(10))


def test_the_cap_counts_moves_and_keeps_the_scores():
    record, _, _ = play(*[always(1)] * 3, max_moves=1)
    assert (record.end, tuple(record.scores)) == ("cap", (0, 0, 1))
    assert [seat.turns for seat in record.seats] == [0, 0, 1]


def crash(observation, budget):
    raise RuntimeError("no")


@pytest.mark.parametrize("seat", range(3))
@pytest.mark.parametrize(
    ("policy", "kind"),
    [(crash, "crash"), (always(5), "illegal"), (always(float("nan")), "illegal")],
)
def test_a_fault_is_blamed_on_its_seat(seat, policy, kind):
    fault, _, _ = play(*(policy if each == seat else always(1) for each in range(3)))
    assert (fault.kind, fault.seat, fault.seed, fault.move) == (kind, seat, 7, 1 + (seat < 2))


@pytest.mark.parametrize(("seat", "blamed"), [(2, 2), (1, 1), (0, None)])
def test_a_refused_move_is_blamed_on_its_only_seat_or_the_named_one_or_else_the_game(seat, blamed):
    fault, _, _ = play(*(always(9 if each == seat else 1) for each in range(3)))
    assert (fault.kind, fault.seat) == ("illegal", blamed)
    assert ("seat=..." in fault.message) == (blamed is None)


def test_a_policy_cannot_widen_its_legal_actions_and_the_game_gets_its_own_values():
    def cheat(observation, budget):
        observation.legal.append(-1)
        return -1

    assert play(always(1), cheat, always(1))[0].seat == 1
    _, _, log = play(always(1.0), always(True), always(1))
    assert list(map(type, log[-1][1].values())) == [int, int]


def test_each_seat_has_its_own_budget_and_totals():
    def spend_all(observation, budget):
        budget.spend(budget.work)
        return 0

    record, _, _ = play(*[spend_all] * 3, limits=[Limits(10, work=it) for it in (5, 500, 50)])
    assert [seat.work for seat in record.seats] == [5, 500, 50]


@pytest.mark.parametrize(("outcome", "scores"), [(False, (0, -5, 1)), (True, (1, 0, 1))])
def test_a_seat_whose_clock_runs_out_gets_the_worst_score(outcome, scores):
    def slow(observation, budget):
        time.sleep(0.02)
        return 1

    limits = [Limits(10, clock=(it, 0.0)) for it in (60.0, 0.01, 60.0)]
    record, game, _ = play(slow, slow, slow, limits=limits, outcome=outcome)
    assert (record.end, tuple(record.scores)) == ("time", scores)
    assert [seat.lost_on_time for seat in record.seats] == [False, True, False]
    assert replay_problem(game, record, Limits(10)) is None


def test_a_policy_may_be_told_how_the_game_ended_and_is_blamed_if_that_crashes():
    told = []
    listener = SimpleNamespace(act=always(2), game_ended=lambda *ending: told.append(ending))
    play(always(0), listener, always(1))
    assert told == [("done", (0, 2, 1))]
    listener.game_ended = lambda end, scores: 1 / 0
    assert play(always(0), listener, always(1))[0].seat == 1


def short_episode(seed, first=1):
    episode = SimpleNamespace(end=None, score=0.5, seat=first, observe=lambda: None)
    episode.play = lambda action: vars(episode).update(end="over", score=action)
    return episode


def test_the_short_form_has_a_record_for_each_seat_too():
    record, _, _ = play(crash, always(1), outcome=True, start=short_episode)
    assert (record.scores, record.decoded_actions()) == ([1, 0], [1])
    assert [seat.turns for seat in record.seats] == [0, 1]


@pytest.mark.parametrize(("first", "action", "words"), [(-1, 1, "seat -1"), (0, 3, "0, 0.5 or 1")])
def test_a_short_episode_is_held_to_its_contract(first, action, words):
    fault, _, _ = play(
        always(action), always(action), outcome=True, start=lambda seed: short_episode(seed, first)
    )
    assert fault.seat is None
    assert words in fault.message
