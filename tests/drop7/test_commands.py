"""`arena drop7 ...`, as real processes."""

import contextlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.drop7 import Position
from arena.drop7.d7p import d7p

ARENA = str(Path(sys.executable).with_name("arena"))
OPENING = ["--board", "0" * 42 + "8" * 7, "--next", "4", "--rise", "5"]
NOISY = """
import os
print("bestmove 0")

class Bot:
    def act(self, position, budget):
        print("bestmove 1")
        os.write(1, b"bestmove 2\\n")
        return 5

class Leaf:
    def value(self, position):
        print("thinking")
        return float("nan") if position.next == 1 else 12
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY)

    def run(*arguments, stdin=b""):
        command = [ARENA, "drop7", *arguments]
        done = subprocess.run(command, input=stdin, cwd=tmp_path, capture_output=True)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run


def test_eval(run):
    result = json.loads(run("eval", "fair", *OPENING, "--json")[1])
    assert (result["value"], result["features"]["solid_cells"]) == (-4057.5, 7)
    assert re.search(r"value +-8,115\n", run("eval", "scaled(leaf=fair, by=2)", *OPENING)[1])
    noisy = run("eval", 'python(target="noisy.py:Leaf")', *OPENING, "--json")[1]
    assert json.loads(noisy) == {"value": 12, "features": {}}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fair", *OPENING, "--board", "123"], "49 digits"),
        (["fiar", *OPENING], "fair"),
        (['python(target="noisy.py:Leaf")', *OPENING, "--next", "1"], "finite"),
    ],
)
def test_eval_refuses_bad_input(run, arguments, message):
    status, output, errors = run("eval", *arguments)
    assert (status, output) == (2, "")
    assert message in errors
    assert "Traceback" not in errors


def test_prints_stay_out_of_the_protocol(run):
    lines = b"position startpos next 1 rise 5\r\ngo\n\xff\n"
    status, output, errors = run("serve", 'python(target="noisy.py:Bot")', stdin=lines)
    assert (status, output) == (0, "bestmove 5\ninfo unknown command \ufffd\n")
    assert {"bestmove 0", "bestmove 1", "bestmove 2"} <= set(errors.splitlines())


def test_a_served_policy_plays_as_itself(positions, tmp_path):
    command = arena.Command((ARENA, "drop7", "serve", "fair_d2"), cwd=str(tmp_path))
    direct = arena.load("policy", "fair_d2")
    with contextlib.closing(d7p(command)) as served:
        for position in positions:
            assert served.act(position, arena.Budget()) == direct.act(position, arena.Budget())


@pytest.mark.slow
def test_bench(run):
    rates = json.loads(run("bench", "--json")[1])
    assert {"moves_per_second", "leaves_per_second", "fair_d3_decisions_per_second"} <= set(rates)
    assert min(rates.values()) > 0


def test_the_manual_runs(positions):
    """Its Python examples, in order, and what their comments say they print."""
    manual = (Path(__file__).parents[2] / "docs/drop7/game.md").read_text()
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        printed = []
        names["print"] = printed.append
        exec(example, names)
        assert list(map(str, printed)) == re.findall(r"print\(.*\)  # (.*)", example)
    assert names["Greedy"]().act(Position("0" * 49, 1, 5), arena.Budget()) == 0
    batch = arena.load("game", "drop7").batch(positions)
    assert list(names["FewDiscs"]().values(batch)) == [-300 * sum(p.heights) for p in positions]
