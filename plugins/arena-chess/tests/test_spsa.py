import itertools
import runpy
import shlex
import sys
from pathlib import Path

import pytest

import arena

PLANTED = Path(__file__).with_name("planted.py")


@pytest.mark.slow
def test_spsa_finds_the_planted_optimum_within_the_engine_s_own_ranges(uci, book):
    optimum = runpy.run_path(PLANTED)["OPTIMUM"]
    ranks = ["P7", *(f"{file}P{7 - file}" for file in range(1, 7)), "7P"]
    lines = (f"7k/8/8/{'/'.join(each)}/K7 w - -" for each in itertools.product(ranks, repeat=4))
    result = arena.tune(
        uci(shlex.join([sys.executable, "-S", str(PLANTED)]), depth=1),
        vary=[f"options.{name}" for name in optimum],
        method="spsa",
        game=book("\n".join(lines), ", resign_score=600, resign_moves=1"),
        max_moves=2,
        generations=25,
        games=24,
        workers=1,
    )
    found = {name: result.parameters[f"options.{name}"][1] for name in optimum}
    assert found == pytest.approx(optimum, abs=8)  # Each starts at least 15 away.
    assert all(float(value).is_integer() for value in found.values())
