"""The recipe of docs/guides/engines.md, as it is written there, but for a shorter test."""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import arena

GUIDE = Path(__file__).parents[3] / "docs/guides/engines.md"
MAKEFILE = "engine: source\n\tcp source engine && chmod +x engine\n"


def commit(command):
    Path("engine/source").write_text(f"#!/bin/sh\nexec {command}\n")
    git("add", ".")
    git("-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "-m", "Change")


def git(*words):
    subprocess.run(["git", *words], cwd="engine", check=True, capture_output=True)


@pytest.mark.slow
def test_it_finishes_though_an_engine_crashes_on_one_position(standin_command):
    seeded = arena.load("game", "chess")
    with zipfile.ZipFile("UHO_4060_v2.epd.zip", "w") as book:
        book.writestr("book.epd", "\n".join(seeded.start(seed).opening for seed in range(1000)))
    openings = arena.load("game", 'chess(book="UHO_4060_v2.epd.zip")')
    fatal = openings.start(0x5D700000 + 2).opening  # the third of the cohort `tune`
    shutil.rmtree("cache")

    Path("engine").mkdir()
    Path("engine/Makefile").write_text(MAKEFILE)
    git("init", "-b", "main")
    commit(f"{standin_command} --score 'cp -700'")
    git("checkout", "-b", "my-branch")
    commit(f"{standin_command} --score 'cp 700' --die-at '{fatal}'")

    guide = GUIDE.read_text()
    roster, commands = re.search(r'"test.toml"\n(.*?)```\s*```sh\n(.*?)```', guide, re.S).groups()
    Path("test.toml").write_text(roster)
    commands = commands.replace("--sprt 0,5", "--sprt 0,100 --progress 0.2")
    script = f'set -e\narena() {{ "{sys.executable}" -m arena "$@"; }}\n{commands}'
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)

    log = Path("test.log").read_text()
    assert done.returncode == 0, log + done.stderr
    assert "Indexing the book" in log and "Verdict: PASS" in log and log.count("LLR") > 1
    forfeits = [row for row in arena.export() if row["end"] == "forfeit"]
    assert [row["opening"] for row in forfeits] == [fatal] * 2
    at_fault = [seat for row in forfeits for seat in row["seats"] if seat["forfeit"]]
    assert [(seat["policy"], seat["score"]) for seat in at_fault] == [("engine@my-branch", 0)] * 2
    pgn = Path("games.pgn").read_text()
    assert pgn.count('[Termination "abandoned"]') == 2
    assert pgn.count('[TimeControl "8+0.08"]') == len(list(arena.export())) > 6
    assert arena.verify().passed
