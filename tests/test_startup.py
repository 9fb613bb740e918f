"""What keeps a short match short. `benchmarks/startup.py` times it."""

import os
import sys

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

import arena
from arena.stats.bounds import median
from arena.stats.student import t_quantile
from arena.workers.process import new_worker, starting_early


def imported_by(done):
    return [line.split("|")[-1].strip() for line in done.stderr.splitlines()]


def test_a_short_match_imports_nothing_that_it_does_not_use(cli, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")  # The workers' output is shown too.
    imported = imported_by(cli("match", "lowest", "centre", "--workers", 1))
    assert imported.count("msgspec") == 2, "the command and its worker are both heard"
    assert {"scipy", "numpy.ma", "jinja2", "chess", "gymnasium"} & set(imported) == set()
    for only_in_the_command in ("numpy", "click.core", "importlib.metadata._meta"):
        assert imported.count(only_in_the_command) == 1


def test_a_match_takes_a_worker_that_was_started_early():
    before = set(psutil.Process().children())
    with starting_early() as start_worker:
        start_worker()
        [early] = set(psutil.Process().children()) - before
        arena.match("lowest", "centre", workers=1)
        assert not early.is_running()


@pytest.mark.parametrize(
    "change",
    [
        lambda patch: patch.setenv("SET_BY_A_PLUGIN", "1"),
        lambda patch: patch.setattr(sys, "path", [*sys.path, "added"]),
        lambda patch: patch.chdir(os.pardir),
    ],
    ids=["environment", "path", "folder"],
)
def test_an_early_worker_that_differs_from_a_new_one_is_ended_unused(change, monkeypatch):
    before = set(psutil.Process().children())
    with starting_early() as start_worker:
        start_worker()
        [early] = set(psutil.Process().children()) - before
        change(monkeypatch)
        new_worker([]).kill()
        assert early.is_running()
    assert not early.is_running()


@pytest.mark.parametrize("tail", [1e-9, 0.001, 0.005, 0.025, 0.05, 0.1, 0.4, 0.5])
def test_the_t_quantile_is_scipys(tail):
    freedoms = [*range(1, 200), *range(200, 1100, 17), 999, 1000, 10**4, 10**6, 10**9]
    for quantile in (tail, 1 - tail):
        ours = [t_quantile(each, quantile) for each in freedoms]
        assert ours == pytest.approx(special.stdtrit(freedoms, quantile), rel=1e-12, abs=1e-15)


@given(st.lists(st.floats(-1e18, 1e18), min_size=1))
def test_the_median_is_numpys(values):
    assert median(np.array(values)) == np.median(values)
