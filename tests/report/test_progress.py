"""Results while a run plays: in a log, on a terminal, from `arena show` and after Ctrl-C."""

import os
import pty
import re
import signal
import subprocess

import pytest

import arena

pytestmark = [pytest.mark.usefixtures("toys"), pytest.mark.slow]
ENDLESS = ("match", "bid(pause=0.005, level=0.1)", "bid", "--game", "duel", "--sprt", "0,0.1")


def test_a_log_show_and_ctrl_c_give_the_figures_so_far(cli, until):
    with cli.start(*ENDLESS, "--progress", "0.3") as process:
        log = ""
        while log.count("LLR") < 2:
            log += process.stderr.readline()
        shown = cli.json("show")
        process.send_signal(signal.SIGINT)
        last = process.communicate()[1]
    assert process.returncode == 130 and "\x1b" not in log
    assert re.search(r"\] Interim, match: [\d,]+ of at most 200,000 games, at most .* left", log)
    assert re.search(r"Games +\d+: \d+ won, \d+ drawn, \d+ lost", log) and "Elo  " in log
    assert shown["verdict"] == "unfinished" and shown["interim"]["pairs"] > 0

    interim, rows = arena.show().interim, list(arena.export())
    own = [seat["score"] for row in rows for seat in row["seats"] if seat["role"] == "candidate"]
    assert interim.game_results == (own.count(1), own.count(0.5), own.count(0))
    assert sum(interim.pentanomial) == interim.pairs == len(rows) / 2
    assert f"{interim.pairs}: {interim.pentanomial}" in last and "figures are interim" in last
    assert "figures are interim" in cli("show").stdout


def test_a_terminal_shows_them_in_place(cli):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(cli.command(*ENDLESS), stderr=theirs, env=environment) as process:
        screen = b""
        while screen.count(b"LLR") < 2:
            screen += os.read(ours, 4096)
        process.kill()
    os.close(ours), os.close(theirs)
    assert b"\x1b[2K" in screen and b" left" in screen and b" drawn" in screen


def test_an_unfinished_tournament_shows_its_leaders(cli, until):
    sides = [f"bid(pause=0.01, level={level})" for level in (0, 2, 4)]
    with cli.start("tournament", *sides, "--game", "duel", "--seeds", "0:9999") as process:
        until(lambda: arena.runs().runs and arena.show().games > 40)
        process.kill()
    assert [each.label for each in arena.show().interim.leaders] == ["level=2", "level=0"]


def test_a_slow_start_says_what_it_is_doing(bot, capfd):
    arena.freeze("slow", bot("import time\ntime.sleep(3.2)\nBot = lambda seen: 1"), kind="policy")
    assert "Starting python(target=" in capfd.readouterr().err


def test_a_report_of_two_seats_gives_elo_and_games_after_the_verdict():
    lines = str(arena.match("hill", "bid(level=1.8)", game="duel")).splitlines()
    labels = [line.split()[0] for line in lines if line]
    assert labels[0] == "Verdict:"
    assert labels[labels.index("Elo") :][:3] == ["Elo", "Games", "Pentanomial"]
