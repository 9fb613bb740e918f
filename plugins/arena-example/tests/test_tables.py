"""Kuhn poker and the prisoner's dilemma, against values that are worked out exactly."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from arena_example.dilemma import PAYOFFS
from arena_example.kuhn import Hand

import arena
from arena.testing import assert_conforms

# Three random players, by seat, as OpenSpiel's kuhn_poker(players=3) has them.
RANDOM_KUHN = [Fraction(15, 64), Fraction(-3, 64), Fraction(-3, 16)]


@pytest.fixture
def db(tmp_path):
    return tmp_path / "arena.db"


def exact_kuhn(chances):
    """Each seat's value, where `chances[seat](view)` is its chance of betting."""

    def value(cards, history):
        hand = Hand(list(cards))
        for action in history:
            hand.play({hand.to_act[0]: action})
        if hand.end:
            return np.array(hand.scores, object)
        [seat] = hand.to_act
        bet = chances[seat](hand.observe(seat))
        return bet * value(cards, [*history, "bet"]) + (1 - bet) * value(cards, [*history, "pass"])

    return list(
        sum(value(cards, []) for cards in itertools.permutations(range(4), 3)) / Fraction(24)
    )


def coin(view):
    return Fraction(1, 2)


def kings_up(view):
    return Fraction(view.card >= 2)


def assert_near(side, exact, seeds):
    assert abs(side.mean_score - exact) < 3.5 * side.sd_score / math.sqrt(seeds)


@pytest.mark.parametrize("spec", ["kuhn", "kuhn_bettor(bluff=0.3)", "dilemma", "tit_for_tat"])
def test_components_keep_their_contracts(spec):
    assert_conforms(spec)


def test_kuhn_has_the_published_values():
    assert exact_kuhn([coin] * 3) == RANDOM_KUHN


def test_a_seat_cannot_tell_the_others_cards():
    for seat in range(3):
        views = {
            (cards[seat], Hand(list(cards)).observe(seat))
            for cards in itertools.permutations(range(4), 3)
        }
        assert len(views) == 4


def test_stored_hands_give_each_seat_its_exact_value(db):
    arena.tournament("random", game="kuhn", field="self", seeds=range(8_000), db=db)
    scores = np.array([[seat["score"] for seat in row["seats"]] for row in arena.export(db=db)])
    errors = scores.std(axis=0) / math.sqrt(len(scores))
    assert len(scores) == 8_000
    assert (abs(scores.mean(axis=0) - np.array(RANDOM_KUHN, float)) < 3.5 * errors).all()


def test_a_side_s_mean_is_of_the_hands_in_which_it_sits_alone(db):
    def alone(one, others):
        tables = ([one if it == seat else others for it in range(3)] for seat in range(3))
        return sum(exact_kuhn(table)[seat] for seat, table in enumerate(tables)) / 3

    result = arena.match("kuhn_bettor(card=2)", "random", seeds=range(2_000), db=db)
    assert (result.verdict, result.pairs, result.block_games) == ("pass", 2_000, 6)
    assert_near(result.candidate, alone(kings_up, coin), 2_000)
    assert_near(result.baseline, alone(coin, kings_up), 2_000)
    assert not any("general-sum" in each for each in result.warnings)


def exact_dilemma(one, other, rounds=20, noise=0.05):
    """The first's expected score. Each is its chances of cooperating after a C and after a D."""
    last, total = {"CC": 1.0}, 0.0
    for _ in range(rounds):
        following = dict.fromkeys(PAYOFFS, 0.0)
        for before, chance in last.items():
            meant = one[before[1] == "D"], other[before[0] == "D"]
            first, second = ({"C": (it := p + noise * (1 - 2 * p)), "D": 1 - it} for p in meant)
            for moves in PAYOFFS:
                following[moves] += chance * first[moves[0]] * second[moves[1]]
        last = following
        total += sum(chance * PAYOFFS[moves][0] for moves, chance in last.items())
    return total


def test_with_no_noise_the_dilemma_has_its_textbook_scores(db):
    quiet = {"game": "dilemma(noise=0)", "seeds": range(2), "db": db}
    duel = arena.match("defector", "tit_for_tat", head_to_head=True, **quiet)
    assert (duel.candidate.mean_score, duel.baseline.mean_score) == (5 + 19, 19)
    alone = arena.match("defector", "tit_for_tat", field="self", **quiet)
    assert (alone.candidate.mean_score, alone.baseline.mean_score) == (20, 60)


@pytest.mark.slow
def test_head_to_head_favours_the_defector_and_a_field_does_not(db):
    usual, duel = (
        arena.match("defector", "tit_for_tat", seeds=range(500), head_to_head=each, db=db)
        for each in (False, True)
    )
    assert (usual.verdict, duel.verdict) == ("fail", "pass")
    field = arena.match(
        "defector", "tit_for_tat", field=["tit_for_tat", "random"], seeds=range(500), db=db
    )
    for side, own in ((field.candidate, (0, 0)), (field.baseline, (1, 0))):
        assert_near(side, (exact_dilemma(own, (1, 0)) + exact_dilemma(own, (0.5, 0.5))) / 2, 500)
