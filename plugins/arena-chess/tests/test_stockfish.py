import contextlib
import shlex
import statistics
import sys

import pytest

import arena

pytestmark = pytest.mark.slow

SMALL = {"Hash": 1}
# It relays commands with `go nodes N` rewritten, and may rewrite the nodes in the answers.
WRAPPER = """\
import re, subprocess, sys, threading

stockfish, go, report = sys.argv[1:]
engine = subprocess.Popen([stockfish], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

def answer():
    for line in engine.stdout:
        said = {"true": r"\\g<0>", "asked": f" nodes {asked}", "hidden": ""}[report]
        print(re.sub(r" nodes \\d+", said, line), end="", flush=True)

asked = 0
threading.Thread(target=answer, daemon=True).start()
for line in sys.stdin:
    if line.startswith("go nodes"):
        asked, line = int(line.split()[2]), f"go {go}\\n"
    print(line, end="", file=engine.stdin, flush=True)
"""


def test_stockfish_beats_a_weakened_stockfish(match, uci, stockfish):
    strong, weak = uci(stockfish, options=SMALL), uci(stockfish, options=SMALL, depth=1)
    game = "chess(resign_score=500, draw_score=10)"
    result = match(strong, weak, game=game, work=1000, sprt=(0, 100), seeds=None, max_moves=None)
    assert (result.verdict, result.sprt.accepted) == ("pass", "H1")
    assert 900 < result.candidate.work_per_move < 1100


@pytest.mark.parametrize("report", ["true", "asked", "hidden"])
@pytest.mark.parametrize("go", ["depth 8", "movetime 20"])
def test_an_engine_that_ignores_go_nodes_is_invalid(match, uci, stockfish, tmp_path, go, report):
    (tmp_path / "wrapper.py").write_text(WRAPPER)
    command = shlex.join([sys.executable, "wrapper.py", stockfish, go, report])
    result = match(uci(command, options=SMALL), work=100)
    assert (result.verdict, result.failures[0].kind) == ("invalid", "budget")
    why = {"true": "when asked for", "asked": "report is false", "hidden": "reports no work"}
    assert why[report] in result.failures[0].message


def test_honest_stockfish_passes_every_check(uci, stockfish):
    assert "Every check passed" in str(arena.check(uci(stockfish, options=SMALL)))


def test_stockfish_keeps_to_a_clock(match, uci, stockfish):
    result = match(uci(stockfish, options=SMALL), clock="1+0.01", seeds=range(1), max_moves=20)
    assert (result.pairs, result.candidate.time_losses) == (1, 0)


def test_seeded_openings_are_not_lopsided(uci, stockfish):
    game, scores = arena.load("game", "chess(resign_score=500)"), []
    with contextlib.closing(arena.load("policy", uci(stockfish, options=SMALL))) as engine:
        for seed in range(60):
            episode = game.start(seed)
            engine.reset(arena.Seat(rules=episode.rules))
            scores.append(abs(engine.act(episode.observe(), arena.Budget(work=10_000))[1]))
    assert statistics.median(scores) < 80
    assert sorted(scores)[-3] < 200
