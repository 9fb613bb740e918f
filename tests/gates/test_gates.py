"""Gates and objectives."""

import contextlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import arena
from arena.gates.syntax import parse_gate, parse_objective
from arena.plugin.registry import Registry
from arena.specs.resolve import Resolver

RESOLVER = Resolver(Registry(), Path("/"))
METRICS = ["score", "moves"]
SAMPLE = np.array([4.0, 1, 3, 2, 10])


def judge(text, sample=SAMPLE):
    gate = parse_gate(text, RESOLVER, METRICS)
    return gate.decide(lambda measure: (measure(sample), measure.other_end(sample)))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("mean", 4),
        ("moves", 4),
        ("median(moves)", 3),
        ("quantile(q=0.25)", 2),
        ("cvar(score, tail=0.3)", (1 + 2 * 0.5) / 1.5),
        ("cvar(tail=0.01)", 1),
        ("cvar(tail=1)", 4),
        ("iqm()", (2 * 0.75 + 3 + 4 * 0.75) / 2.5),
        ("worst", 1),
        ("survival(moves, horizon=3)", 0.6),
        ("mix(of=[mean, worst], weights=[0.7, 0.3])", 3.1),
        ("lower(method=student)", stats.t.interval(0.9, 4, 4, stats.sem(SAMPLE))[0]),
        ("upper(confidence=0.99, method=t)", stats.t.interval(0.98, 4, 4, stats.sem(SAMPLE))[1]),
    ],
)
def test_objectives(text, value):
    assert parse_objective(text, RESOLVER, METRICS)(SAMPLE) == pytest.approx(value)


def test_the_bootstrap_bound_follows_the_skew_and_ignores_order():
    sample = np.random.default_rng(1).lognormal(size=40)
    student, boot = (
        arena.load("objective", f"lower(method={each})") for each in ("t", "bootstrap")
    )
    assert student(sample) < boot(sample) < sample.mean()
    assert boot(-sample) < student(-sample)
    assert boot(sample) == pytest.approx(boot(sample[::-1]))


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("lower(delta.score) > 0", "pass"),
        ("lower(delta.score) > 5", "inconclusive"),
        ("lower(delta.score) > 8", "fail"),
        ("upper(delta.score) < 5", "inconclusive"),
        ("upper(delta.score) < 0", "fail"),
        ("lower(candidate.score) > upper(baseline.score)", "inconclusive"),
        ("mean(candidate.score) >= 1.05 * mean(baseline.score)", "fail"),
        ("mean(candidate.score)-1 >= 2 + 2/2", "pass"),
        ("-mean(delta.moves) * (1 - 3) <= 8", "pass"),
        ("mean(delta.score) / 0 > 0", "inconclusive"),
    ],
)
def test_verdicts(text, verdict):
    assert judge(text).verdict == verdict


def test_only_a_bound_gives_error_control():
    assert judge("lower(delta.score) > 0").error_control
    assert judge("5 > 2 * upper(delta.score)").error_control
    assert not judge("mean(delta.score) > 0").error_control
    assert not judge("upper(delta.score) > 0").error_control


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mean(delta.score)", "expected >"),
        ("mean(delta.score) == 1", "expected >"),
        ("delta.score > 0", r"mean\(delta.score\)"),
        ("mean(score) > 0", "Say whose"),
        ("mean(candidat.score) > 0", "Did you mean 'candidate'"),
        ("lowr(delta.score) > 0", "Did you mean 'lower'"),
        ("cvar(delta.score, tail=2) > 0", "tail must be"),
        ("1 > 0", "measures nothing"),
        ("0 < mean(delta.score) < 5", "expected the end"),
        ("(" * 50 + "1", "nested deeper"),
        ("-" * 5000 + "1", "limit of 100 terms"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_gate_is_refused(text, message):
    with pytest.raises(arena.InputError, match=message):
        judge(text)


@pytest.mark.parametrize(
    ("text", "possible"),
    [
        ("mean(candidate.moves) > 500", False),
        ("mean(candidate.moves) >= 500", True),
        ("lower(delta.moves) > 600", False),
        ("upper(delta.moves) > 600", True),
        ("mean(delta.score) > mean(delta.score)", False),
        ("survival(candidate.moves, horizon=501) > 0", False),
        ("mean(candidate.score) > 1e12", True),
    ],
)
def test_an_impossible_gate_is_known_beforehand(text, possible):
    assert parse_gate(text, RESOLVER, METRICS).possible({"moves": (0, 500)}) == possible


arithmetic = st.recursive(
    st.integers(1, 9).map(str) | st.just("mean(delta.score)"),
    lambda inner: (
        st.tuples(inner, st.sampled_from("+-*"), inner).map("".join) | inner.map("({})".format)
    ),
    max_leaves=8,
)


@given(arithmetic)
def test_arithmetic_is_pythons_and_tidied_text_means_the_same(text):
    result = judge(f"{text} > mean(delta.moves)")
    assert result.left == eval(text.replace("mean(delta.score)", "4"))
    assert judge(result.gate) == result


@given(
    st.lists(
        st.sampled_from(
            ["mean", "(", ")", "delta.score", ",", ">", "1", "-", "/", "tail=", "cvar", " "]
        )
    )
)
def test_any_text_is_judged_or_refused(tokens):
    with contextlib.suppress(arena.InputError):
        assert judge("".join(tokens)).verdict in ("pass", "fail", "inconclusive")
