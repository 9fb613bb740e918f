"""No episode depends on those before it, and no verdict on ties alone."""

import subprocess
import sys
from pathlib import Path

import pytest

import arena


@pytest.mark.parametrize("script", ["policy-state.sh", "env-state.sh"])
@pytest.mark.slow
def test_the_reported_cases(shared, script):
    command = ["bash", shared / "cases" / script, Path(sys.executable).with_name("arena")]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout
    assert "Verdict" in done.stdout or "Error" in done.stdout  # an empty script also exits with 0


@pytest.mark.slow
def test_an_environment_that_keeps_state_plays_alike_on_any_number_of_workers(tmp_path):
    def scores(workers):
        options = {"seeds": range(24), "max_moves": 150, "db": tmp_path / f"{workers}.db"}
        arena.tournament("random", game="gymnasium:BipedalWalker-v3", workers=workers, **options)
        return [row["score"] for row in arena.export(db=options["db"])]

    assert scores(1) == scores(2)


@pytest.mark.slow
def test_a_change_that_does_nothing_passes_a_non_regression_test(tmp_path):
    source = "def act(o): return int(o[2] + 0.5 * o[3] + 0.05 * o[1] > 0)"
    for name in "ab":
        (tmp_path / f"{name}.py").write_text(f"{source}  # {name}")
    sides = (str(tmp_path / f"{name}.py") for name in "ab")
    result = arena.match(*sides, game="gymnasium:CartPole-v1", sprt=(-10, 0), db=tmp_path / "a.db")
    assert (result.verdict, result.baseline.median_score) == ("pass", 500)
    assert result.pairs < 500


def test_no_success_at_all_gives_no_interval_of_zero_width(tmp_path):
    options = {"game": "gymnasium:FrozenLake8x8-v1", "seeds": range(20), "db": tmp_path / "a.db"}
    [row] = arena.tournament("random", **options).standings.policies
    assert (row.value, row.lower, row.upper) == (0, 0, pytest.approx(1 - 0.025 ** (1 / 20)))
