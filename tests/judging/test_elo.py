"""Elo figures, the calculator, and matches with two seats."""

import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.api.calculator import sprt
from arena.stats.elo import ELO_LIMITS, Counts, elo_of, llr_of

FIGURES = {"elo": "elo", "elo_lo": "elo_lower", "elo_hi": "elo_upper"} | {
    name: name for name in ("elo95", "los", "nelo", "nelo95")
}


def test_every_reference_case_matches(shared):
    cases = [json.loads(line) for line in (shared / "stats/sprt.jsonl").read_text().splitlines()]
    assert len(cases) == 44
    for case in cases:
        arguments = case["counts"], (case["elo0"], case["elo1"]), case["model"], None, None
        if case["llr"] is None:
            with pytest.raises(arena.InputError, match="Narrow"):
                sprt(*arguments)
            continue
        got = sprt(*arguments).to_dict()
        names = {"llr": "llr", "score": "score"} | ({} if case["degenerate"] else FIGURES)
        for theirs, ours in names.items():
            assert got[ours] == pytest.approx(case[theirs], rel=1e-6, abs=1e-6), (case["id"], ours)
        assert (got["nelo"] is None) == case["degenerate"]


@given(
    st.sampled_from([3, 5])
    .flatmap(
        lambda bins: st.lists(st.sampled_from([0, 0, 1, 50, 10**8]), min_size=bins, max_size=bins)
    )
    .filter(any),
    st.sampled_from(["logistic", "normalized"]),
    st.tuples(*[st.sampled_from([-1, -0.5, 0, 0.01, 0.7, 1])] * 2),
)
def test_no_counts_give_nan_or_hang(counts, model, shares):
    bounds = tuple(share * ELO_LIMITS[model] for share in shares)
    assert math.isfinite(llr_of(Counts.of(counts), bounds, model))
    figures = elo_of(Counts.of(counts))
    assert all(
        each is None or math.isfinite(each)
        for each in (getattr(figures, n) for n in figures.__struct_fields__)
    )


def test_the_calculator(cli):
    """These counts gave an LLR of -2.95 in pull request 178 of paulsonkoly/chess-3."""
    words = ("sprt", "--counts", "154,556,857,452,123", "--bounds", "-5,0", "--model", "normalized")
    figures = cli.json(*words)
    assert (round(figures["llr"], 2), figures["accepted"]) == (-2.95, "H0")
    assert {"elo", "elo95", "los", "nelo"} < figures.keys()
    assert "normalized Elo" in cli(*words).stdout
    assert "cannot be estimated" in cli("sprt", "--counts", "0,0,25,0,0", "--bounds", "0,5").stdout
    cli("sprt", "--counts", "144,3,1,0,0", "--bounds", "-1500,-500", status=2)
    cli("sprt", "--counts", "1,2,3,4", "--bounds", "0,5", status=2)


def test_the_pair_is_the_unit(toys):
    """Lopsided openings spread the games widely, and the pairs hardly at all."""
    result = arena.match(
        "bid(level=0.1, noise=0.1)", "bid(noise=0.1)", game="duel(noise=5)", seeds=range(400)
    )
    rows = list(arena.export())
    points = [
        first["score"] + 1 - second["score"]
        for first, second in zip(rows[:400], rows[400:], strict=True)
    ]
    assert result.pentanomial == [points.count(each / 2) for each in range(5)]
    by_game = [row["score"] for row in rows[:400]] + [1 - row["score"] for row in rows[400:]]
    assert (
        result.elo.elo95
        < elo_of(Counts.of([by_game.count(each / 2) for each in range(3)])).elo95 / 3
    )


def test_a_sequential_test_in_elo(toys):
    result = arena.match("bid(level=1)", "bid", game="duel", sprt=(0, 50))
    assert (result.verdict, result.sprt.model) == ("pass", "normalized")
    assert result.sprt.llr == pytest.approx(
        llr_of(Counts.of(result.pentanomial), (0, 50), "normalized")
    )
    assert len(list(arena.export())) == 2 * result.pairs
    assert (
        arena.match("bid", "bid(level=1)", game="duel", sprt=(0, 50), model="logistic").verdict
        == "fail"
    )


@pytest.mark.parametrize(
    ("game", "pairs", "warning"),
    [
        ("duel(starts=3)", 3, "ran out of openings"),
        ("duel(starts=3, declared=false)", 3, "repeated an earlier pair"),
        ("duel(noise=0)", 1, "repeated an earlier pair"),
    ],
)
def test_repeats_are_not_evidence(toys, game, pairs, warning):
    result = arena.match("bid(level=9, noise=0)", "bid(noise=0)", game=game, sprt=(0, 5))
    assert (result.verdict, result.pairs) == ("inconclusive", pairs)
    assert warning in " ".join(result.warnings)
    assert "the games ran out" in " ".join(str(result).split())
    assert "nan" not in str(result).lower()
