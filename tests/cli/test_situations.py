"""Ordinary situations, each of which has tripped a tournament runner."""

import os
import resource
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import arena

pytestmark = pytest.mark.slow

QUICK = {"seeds": range(3), "workers": 1}


def test_it_plays_on_a_python_that_lacks_linux_s_extras(monkeypatch):
    for name in ("memfd_create", "sched_getaffinity"):
        monkeypatch.delattr(os, name, raising=False)
    assert arena.match("lowest", "centre").pairs == 64


@pytest.mark.parametrize("plumbing", ["2>&1 | true", "2>&1 | head -1", ">&-", ">&- 2>&- <&-"])
def test_a_reader_that_leaves_changes_no_verdict(cli, plumbing):
    command = shlex.join(cli.command("match", "fair_d1", "random", "--seeds", "0:16"))
    done = subprocess.run(
        ["bash", "-c", f"set -o pipefail; {command} {plumbing}"], capture_output=True
    )
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False)
    assert arena.show().verdict == "pass"


@pytest.mark.parametrize("locked", ["kept", "kept/arena.db"])
def test_a_store_that_cannot_be_written_is_read_in_place(cli, locked):
    Path("kept").mkdir()
    words = ("match", "lowest", "random", "--seeds", "0:64", "--db", "kept/arena.db")
    cli(*words)
    # Root may write anywhere, unless it gives up the capability.
    humble = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    Path(locked).chmod(0o555)
    try:
        for command, status in ((words, 0), (("verify", *words[-2:]), 0), ((*words, "--fresh"), 2)):
            done = subprocess.run([*humble, *cli.command(*command)], capture_output=True, text=True)
            assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
            assert [each.name for each in Path("kept").iterdir()] == ["arena.db"]
    finally:
        Path(locked).chmod(0o755)


def test_freezing_again_restores_lost_copies(bot):
    spec = bot("def Bot(position): return position.legal[0]")
    arena.freeze("v1", spec)
    shutil.rmtree("arena.db.frozen")
    arena.freeze("v1", spec)
    assert arena.match("v1", "centre", **QUICK).pairs == 3


def test_a_folder_whose_name_is_not_utf_8(cli, write, monkeypatch):
    folder = Path(os.fsdecode(b"caf\xe9"))
    folder.mkdir()
    monkeypatch.chdir(folder)
    write("bot.py", "def act(position): return position.legal[0]")
    write("broken.py", "def act(position): return 1 / 0")
    cli("freeze", "v1", "bot.py")
    cli("tournament", "v1", "lowest", "broken.py", "--seeds", "0:2", status=3)
    assert cli.json("verify", "--sample", 1)["passed"]
    cli("leaderboard", "-o", "board.html")


def test_a_bot_loads_as_a_script_would(write):
    write(
        "real/bot.py",
        """
        import argparse, sibling
        parser = argparse.ArgumentParser()
        parser.add_argument("--column", type=int, default=sibling.COLUMN)
        COLUMN = parser.parse_args().column
        def act(position): return position.legal[COLUMN]
        """,
    )
    write("real/sibling.py", "COLUMN = -1")
    Path("linked.py").symlink_to("real/bot.py")
    arena.freeze("v1", "linked.py")
    assert arena.match("linked.py", "v1", **QUICK).delta.ties == 3


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            "import argparse\np = argparse.ArgumentParser()\np.add_argument('x')\np.parse_args()",
            "command line",
        ),
        ("from arena import helper", "Rename the helper"),
        ("import arena\nLATE = lambda: arena.helper()", "Rename the helper"),
    ],
)
def test_a_bot_that_cannot_load_is_told_the_cause(write, source, message):
    write("arena.py", "def helper(): return 0")
    write("bot.py", f"{source}\ndef act(position): return 3")
    with pytest.raises(arena.InputError, match=message):
        arena.match("bot.py", "centre")


def test_a_second_parameter_that_is_not_the_budget_draws_a_warning(bot):
    spec = bot("def Bot(observation, info): return observation.legal[0]")
    assert "`info`, is given an arena.Budget" in arena.match(spec, "centre", **QUICK).warnings[0]


def test_a_game_is_played_again_if_everything_was_stopped(cli, bot, until, toys):
    spec = bot("""
        import pathlib, time
        class Bot:
            deterministic = False
            def act(self, seen):
                pathlib.Path("thinking").touch()
                time.sleep(0.015)
                return 1
    """)
    words = ("match", spec, "bid", "--game", "dice(length=40)", "--time", 20, "--seeds", "0:3")
    process = cli.start(*words, "--workers", 1, "--gate", "mean(delta.score) > 0")
    until(Path("thinking").exists)
    tree = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    for pause, number in ((1.5, signal.SIGSTOP), (0, signal.SIGCONT)):
        for each in tree:
            each.send_signal(number)
        time.sleep(pause)
    output, errors = process.communicate()
    assert process.returncode == 0, output + errors


@pytest.mark.parametrize(
    ("game", "hang"),
    [
        ("duel", "time.sleep(999)"),
        ("duel", "sum(itertools.count())"),
        ("auction(seats=1)", "time.sleep(999)"),
    ],
)
def test_a_bot_that_hangs_on_the_clock_loses_on_time(bot, toys, tables, game, hang):
    spec = bot(
        f"import itertools, time\nclass Bot:\n needs_budget = True\n def act(self, seen): {hang}"
    )
    result = arena.match(
        spec,
        "hill" if game == "duel" else "steady",
        game=game,
        clock="0.1+0",
        seeds=[1],
        timeout=20,
    )
    assert (result.failures, result.candidate.time_losses) == ([], 2 if game == "duel" else 1)
    assert arena.verify().passed


def test_a_file_of_too_many_seeds_is_refused_within_little_memory(cli):
    Path("seeds.txt").write_text("1234567\n" * 10_000_002)
    done = subprocess.run(
        cli.command("match", "lowest", "centre", "--seeds", "seeds.txt"),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
    )
    assert (done.returncode, "10,000,002 seeds, over the limit" in done.stderr) == (2, True)


def test_a_tls_cluster_with_no_certificates_gets_advice(cli):
    done = cli("match", "lowest", "centre", "--cluster", "tls://127.0.0.1:9", status=2)
    assert "certificates" in done.stderr


def test_a_file_is_never_written_under_another_format_s_name(cli, home):
    arena.match("lowest", "centre", **QUICK)
    for command, name in (("leaderboard", "t.pdf"), ("show", "t.csv"), ("export", "t.parquet")):
        assert "--format" in cli(command, "-o", name, status=2).stderr
        assert not (home / name).exists()


def test_an_option_that_is_given_twice_draws_a_warning(cli, toys):
    words = ("match", "bid(level=9)", "bid", "--game", "duel", "--game=dice", "--seeds", "0:16")
    done = cli(*words, "--gate", "mean(delta.score) > 0", "--gate", "mean(delta.score) > 1")
    assert "dice · " in done.stdout
    assert [line for line in done.stderr.splitlines() if "times" in line] == [
        "Warning: --game is given 2 times. The last counts."
    ]


def test_an_object_in_place_of_a_game_s_spec_is_bad_input():
    with pytest.raises(arena.InputError, match="spec, which is text"):
        arena.match("lowest", "centre", game=object())


def test_replace_cannot_get_round_the_append_only_rule(sql):
    arena.freeze("a", "fair_d1")
    arena.match("a", "centre", luck_model="fair", **QUICK)
    tables = [name for (name,) in sql("SELECT name FROM sqlite_master WHERE type = 'table'")]
    filled = [name for name in tables if sql(f"SELECT 1 FROM {name}")]
    assert {"verdicts", "games", "luck", "frozen"} <= set(filled)
    for table in filled:
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            sql(f"REPLACE INTO {table} SELECT * FROM {table} LIMIT 1")


def test_an_install_that_uv_manages_is_told_how_to_keep_plugins(environment, write):
    python = environment(pip=True)
    write("env/uv-receipt.toml", "[tool]")
    subprocess.run([sys.executable, "-Pm", "arena", "new-plugin", "mine"], check=True)
    done = subprocess.run(
        [python, "-Pm", "arena", "install", "./mine"], capture_output=True, text=True
    )
    assert "--with=./mine" in done.stderr
