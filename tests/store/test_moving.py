"""A store travels with its folder."""

import shutil
from pathlib import Path

import pytest

import arena
from arena.api.records import replay

GAME = (Path(__file__).parents[1] / "combinations/known.py").read_text()
RULES = '{"seats": 2, "scoring": "points", "trap": false, "scale": 1}'
SPEC = f'python(target="known.py:Game", args={RULES})'


@pytest.mark.parametrize("travel", [shutil.move, shutil.copytree])
@pytest.mark.slow
def test_a_moved_or_copied_store_plays_the_files_that_came_with_it(
    write, home, monkeypatch, travel
):
    write("author/known.py", GAME)
    write("author/bots/low.py", "def act(view): return 1")
    write("author/agent.py", "def act(view, level): return level")
    write(
        "author/roster.toml",
        f"""
        game = '{SPEC}'
        folder = "bots"
        seeds = "0:4"
        [sides.method]
        policy = 'python(target="agent.py", args={{"level": {{member}}}})'
        members = [2, 3]
        """,
    )
    monkeypatch.chdir("author")
    played = arena.tournament(roster="roster.toml")
    monkeypatch.chdir(home)
    travel("author", "reviewer")
    for original in Path("author").glob("*.py"):
        original.write_text("raise SystemExit")
    checked = arena.verify(sample=1, db="reviewer/arena.db")
    assert (checked.passed, checked.played_again, checked.skipped) == (True, 4, [])
    options = {"timeout": None, "memory": None, "db": "reviewer/arena.db"}
    assert replay(None, ["method", "low"], "0", live=True, **options)[0].scores[0] == 2
    monkeypatch.chdir("reviewer")
    assert arena.tournament(roster="roster.toml").run == played.run
