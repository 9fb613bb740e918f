"""`arena tune`, on a hill whose top is known."""

import pytest

import arena

SMALL = {"game": "dice(noise=0.1)", "games": 2, "generations": 10, "population": 12, "workers": 1}


def test_it_climbs_records_its_seeds_and_freezes_the_result(toys, cli):
    result = arena.tune("hill", vary=["x=-5:5", "steps=0:20"], name="top", **SMALL)
    assert result.parameters["x"] == (0, pytest.approx(3, abs=0.2))
    assert result.parameters["steps"] == (1, 7)
    assert result.tuned_value > 19.8 > result.start_value
    assert arena.match("top", "hill", game="dice").candidate.fingerprint == result.fingerprint
    assert cli.json("cohorts", "tune", "--game", "dice")["cohorts"][0]["spent"] == 2 * (10 + 4)
    assert (
        arena.tune("hill", vary=["x=-5:5", "steps=0:20"], name="top", **SMALL)
        == result
        == arena.show(result.run)
    )
    assert arena.verify().passed


def test_a_multiplier_holds_a_constraint(toys):
    """The free top is a bid of 11. Held to 8, the bid must settle at that limit."""
    options = SMALL | {"generations": 16}
    result = arena.tune(
        "hill",
        objective="0.5 * mean(score) + worst(score) / 2",
        constraints=["mean(spent) <= 8"],
        **options,
    )
    assert result.constraints[0].left == pytest.approx(8, abs=0.3)
    assert result.generations[-1].multipliers[0] > 0
    assert (result.verdict == "complete") == result.constraints[0].passed


@pytest.mark.slow
def test_failed_candidates_are_left_out(toys):
    result = arena.tune("hill(x=-45)", **SMALL | {"generations": 1})
    assert result.generations[0].failure_count > 0
    assert result.parameters["x"][1] > -45


def test_two_seats_tune_against_the_start(toys):
    result = arena.tune(
        "bid", vary=["level"], **SMALL | {"game": "duel", "games": 16, "generations": 3}
    )
    assert result.held_out.delta.lower > 0


def test_nested_defaults_can_be_tuned_from_the_command_line(cli):
    result = cli.json(
        "tune",
        "fair_d1",
        "--vary",
        "leaf.*_cells",
        "--generations",
        1,
        "--population",
        4,
        "--games",
        2,
    )
    assert list(result["parameters"]) == [
        "leaf.solid_cells",
        "leaf.cracked_cells",
        "leaf.numbered_cells",
    ]
    assert result["spec"].startswith("fair_d1(leaf=fair(solid_cells=")


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("lowest", {}, "no numeric parameters"),
        ("fair_d1", {"vary": ["leaf.roughnes"]}, "Did you mean 'leaf.roughness'"),
        ("fair_d1", {"vary": ["depth=3:1"]}, "LOW below HIGH"),
        ("fair_d1", {"cohort": "validation"}, "tune seeds"),
        ("fair_d1", {"name": "lowest"}, "installed component"),
        ("fair_d1", {"constraints": ["mean(moves)"]}, "Malformed constraint"),
    ],
)
def test_bad_input_is_refused_before_play(spec, options, message):
    with pytest.raises(arena.InputError, match=message):
        arena.tune(spec, **options)
    assert arena.runs().runs == []


@pytest.mark.parametrize("game", ["dice(noise=0.1)", "duel(noise=2)"])
def test_spsa_climbs_alone_or_head_to_head(toys, game):
    vary = ["x=-5:5", "steps=0:20"]
    result = arena.tune("hill", vary=vary, method="spsa", game=game, generations=30, workers=1)
    assert result.parameters["x"][1] == pytest.approx(3, abs=0.4)
    assert result.parameters["steps"][1] == pytest.approx(7, abs=1)
    path = [each.parameters["x"] for each in result.generations]
    assert abs(path[0] - 3) > abs(path[-1] - 3) and f"{path[-1]:.3g}"[:3] in str(result)
    assert [each.kind for each in arena.runs().runs] == ["tuning"]
    assert len(arena.runs(generations=True).runs) == 32
    assert arena.verify().passed
