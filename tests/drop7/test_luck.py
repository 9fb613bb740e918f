"""Drop7's luck has mean zero whatever the evaluator, and the bundled one narrows the spread."""

import itertools

import numpy as np
import pytest

import arena
from arena.drop7.game import drop7
from arena.drop7.lowlevel.afterstates import Strata
from builtin_policies.plugin import scaled


def scores_and_luck(policy, db, **options):
    arena.tournament(policy, db=db, **options)
    rows = arena.export(db=db)
    return np.array([[row["score"], row["score"] - row["adjusted_score"]] for row in rows]).T


def standard_errors_from_zero(luck):
    return abs(luck.mean()) / luck.std(ddof=1) * len(luck) ** 0.5


@pytest.mark.parametrize("policy", ["fair_d2", "afterstate(depth=1)"])
def test_the_bundled_model_leaves_under_a_third_of_the_variance(policy, tmp_path):
    scores, luck = scores_and_luck(policy=policy, cohort="probe:200", luck=True, db=tmp_path / "db")
    assert (scores - luck).var() < scores.var() / 3
    assert standard_errors_from_zero(luck) < 3


@pytest.mark.parametrize("game", ["drop7", "drop7(scripted=true, rise_bonus=5)"])
def test_a_perverse_model_is_unbiased_too(game, tmp_path):
    _, luck = scores_and_luck(
        policy="fair_d1",
        game=game,
        cohort="probe:400",
        luck_model="scaled(leaf=fair, by=-3)",
        db=tmp_path / "db",
    )
    assert standard_errors_from_zero(luck) < 3


class Tall:
    def value(self, position):
        return 1e5 - 900.0 * sum(position.heights) + position.next


class TallInBatches:
    def values(self, positions):
        return 1e5 - 900.0 * (positions.boards > 0).sum(axis=(1, 2)) + positions.next


def test_python_evaluators_of_both_kinds_see_the_same_luck():
    actions = [3, 2, 4, 1, 5, 0, 6] * 2
    leaves = (Tall(), TallInBatches(), scaled(Tall(), 1))
    single, *others = (list(drop7().luck(each, 5, actions, 2000)) for each in leaves)
    assert others == [single, single] and len(set(single)) == len(actions)


def test_it_still_narrows_the_spread_under_a_low_cap(tmp_path):
    scores, luck = scores_and_luck(
        "fair_d2", tmp_path / "db", cohort="probe:200", max_moves=70, luck=True
    )
    assert (scores - luck).var() < scores.var()
    assert standard_errors_from_zero(luck) < 3


def test_seven_rounds_of_strata_hold_every_pair_of_reveals_once():
    strata = Strata()
    for strata.seed in range(20):
        reveals = []
        for round_, sample in itertools.product(range(7), repeat=2):
            strata.select(round_, sample)
            reveals.append([strata.face(0, 0) for _ in range(4)])
        for pair in itertools.combinations(np.transpose(reveals), 2):
            assert len(set(zip(*pair, strict=True))) in (7, 49)
        assert len({(first, second) for first, second, _, _ in reveals}) == 49
        assert (np.arange(1, 8)[:, None] == np.sort(np.reshape(reveals, (7, 7, 4)), axis=1).T).all()


def test_chosen_rounds_the_oracle_and_training_seeds_are_refused(round_file, tmp_path):
    for options, words in [
        ({"game": f'drop7(rounds=["{round_file()}"])'}, "a fixed list of openings"),
        ({"game": "drop7(scripted=true)", "candidate": "oracle"}, "reads hidden state"),
        ({"cohort": "train"}, "fitted on some of these seeds"),
    ]:
        with pytest.raises(arena.InputError, match=words):
            arena.match(
                **{"candidate": "centre"} | options,
                baseline="lowest",
                luck=True,
                db=tmp_path / "db",
            )
