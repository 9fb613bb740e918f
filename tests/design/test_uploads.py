"""Entries as students and their course platforms hand them in."""

import csv
import io
import os
import shutil
import zipfile
from pathlib import Path

import pytest

import arena
from arena.api.scaffold import new_bot
from arena.design.rosters.folder import entries_in

RULES = 'game = "pig(goal=8)"\nfolder = "bots"\non_fault = "forfeit"\ncohort = "probe:1"\n'
BOT = "def act(table):\n    return 'hold' if table.at_stake >= 4 else 'roll'\n"
JAVA = """{package}
import java.io.*;
public class {name} {{
    public static void main(String[] words) throws IOException {{
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("{{\\"ready\\": true, \\"reuse\\": true}}");
        for (String line; (line = in.readLine()) != null; )
            if (line.contains("\\"act\\"")) System.out.println("{{\\"action\\": \\"roll\\"}}");
    }}
}}
"""
RUST = """use std::io::BufRead;
fn main() {
    println!("{{\\"ready\\": true}}");
    for line in std::io::stdin().lock().lines() {
        if line.unwrap().contains("\\"act\\"") { println!("{{\\"action\\": \\"roll\\"}}"); }
    }
}
"""
SHELL = """echo '{"ready": true}'
while read -r line; do case $line in *'"act"'*) echo '{"action": "roll"}';; esac; done
"""

pytestmark = pytest.mark.usefixtures("bubblewrap", "no_quiet_time")


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def hand_in(files):
    for name, content in files.items():
        path = Path("bots", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def starter(suffix):
    new_bot(path := Path("starters", f"bot.{suffix}"))
    return path.read_text()


@pytest.mark.slow
def test_ordinary_uploads_all_play_in_the_sandbox(write):
    for tool in ("node", "javac", "cargo"):
        if shutil.which(tool) is None:
            pytest.skip(f"{tool} is not installed")
    c, js, program = map(starter, ("c", "js", "py"))
    uploads = {
        "plain": {"plain.py": BOT},
        "windows": {"windows.PY": "\ufeff" + BOT.replace("\n", "\r\n")},
        "shebang": {"shebang.py": "#!/usr/bin/env python3\n" + BOT},
        "zip": {"zip.zip": zipped({"bot.py": BOT})},
        "mac": {"mac.ZIP": zipped({"a b/bot.py": BOT, "__MACOSX/a b/._bot.py": "\0\5"})},
        "slashes": {"slashes.zip": zipped({"work\\agent.py": BOT, "work\\data\\w.txt": "1"})},
        "twice": {"twice.zip": zipped({"inner.zip": zipped({"x/y/Bot.Py": BOT}), "a.pdf": "?"})},
        "wrapped": {"wrapped/project/bot.py": BOT, "wrapped/__MACOSX/._a": "", "wrapped/a.md": ""},
        "several": {"several/agent.py": "import utils\n" + BOT, "several/utils.py": "x = 1"},
        "harness": {"harness/main.py": "import ai\nprint(ai.act)", "harness/ai.py": BOT},
        "layout": {
            "layout/src/bot.py": "open('data/w.txt').close()\n" + BOT,
            "layout/data/w.txt": "1",
            "layout/venv/pyvenv.cfg": "",
            "layout/venv/main.py": "",
        },
        "inherits": {
            "inherits/bot.py": "from base import Base\nclass Mine(Base): pass",
            "inherits/base.py": "class Base:\n    def act(self, table): return 'roll'",
        },
        "program": {"program/play.py": program, "program/helper.py": "x = 1"},
        "Ann Lee": {"Ann Lee_1001_assignsubmission_file/Bot.py": BOT},
        "Bo Ray": {"Bo Ray_1002_assignsubmission_file_/hw.zip": zipped({"hw/bot.c": c})},
        "Cy Ito": {"Cy Ito_1003_assignsubmission_file_mine.js": js},
        "Di Xu": {
            "xudi_LATE_2001_9001_agent-1.py": "import utils\n" + BOT,
            "xudi_LATE_2001_9002_utils.py": "x = 1",
        },
        "oked": {"oked_2002_9003_Player-2.java": JAVA.format(package="", name="Player")},
        "java": {
            "java/src/game/Main.java": JAVA.format(package="package game;", name="Main"),
            "java/src/game/Board.java": "package game; class Board {}",
        },
        "cargo": {
            "cargo/Cargo.toml": '[package]\nname = "mine"\nversion = "0.1.0"\nedition = "2021"\n',
            "cargo/src/main.rs": RUST,
            "cargo/target/debug/mine": "left over",
        },
        "rust": {"rust.rs": RUST},
        "shell": {"shell.sh": ("#!/bin/bash\n" + SHELL).replace("\n", "\r\n")},
        "made": {"made/MAKEFILE": "bot:\n\tcc -o bot p.c\n", "made/p.c": c},
        "parts": {"parts/game.C": c, "parts/extra.c": "int unused;"},
    }
    assert len(uploads) == 24
    for files in uploads.values():
        hand_in(files)
    write("r.toml", RULES + '[names]\n2001 = "Di Xu"\n')
    report = arena.check(roster="r.toml")
    assert [(it.component, it.detail) for it in report.checks if it.status != "ok"] == []
    assert {it.component for it in report.checks} == uploads.keys()


@pytest.mark.slow
def test_what_cannot_be_unpacked_has_a_row_in_every_export(write):
    hand_in(
        {
            "a_1234_5678_bot.py": BOT,
            "b.py": BOT + "# b",
            "damaged.zip": zipped({"bot.py": BOT})[:-9],
            "huge.zip": zipped({"bot.py": BOT, "zeros": bytes(3 << 20)}),
            "outside.zip": zipped({"bot.py": BOT, "../../escaped.py": ""}),
            "rooted.zip": zipped({"C:\\bot.py": BOT}),
            "heavy/bot.py": BOT,
            "heavy/weights": bytes(3 << 20),
            "other.rar": "Rar!",
            "typo_1234_5679_mine.py": "def act(:",
            "Ed Po_1004_assignsubmission_file/report.pdf": "?",
            "rows.py": "class Bot:\n    batch_size = 10**9\n    def act_batch(self, rows): pass",
        }
    )
    write("r.toml", RULES + "disk = 2\n")
    standings = arena.tournament(roster="r.toml").standings
    causes = {
        "damaged": "damaged",
        "huge": "unpacks to 3 MB",
        "outside": "leads outside",
        "rooted": "leads outside",
        "heavy": "limit is 2",
        "other": "Hand in a zip",
        "Ed Po": "Cannot tell what to run",
        "rows": "batch_size",
        "typo": "Cannot read mine.py",
    }
    errors = {each.name: each.error for each in standings.absent}
    assert errors.keys() == causes.keys() and all(causes[it] in errors[it] for it in causes)
    assert [row.status for row in standings.policies] == ["ranked"] * 2
    assert not list(Path().rglob("escaped.py"))
    rows = csv.DictReader(io.StringIO(arena.leaderboard(format="csv").text))
    statuses = {row["policy"]: row["status"] for row in rows}
    assert statuses == {"a": "ranked", "b": "ranked"} | dict.fromkeys(causes, "absent")
    assert "1234_567" not in arena.leaderboard(format="html").text
    for format in ("table", "md", "json", "html", "tex"):
        assert all(name in arena.leaderboard(format=format).text for name in causes)


def test_namesakes_are_told_apart_and_the_later_upload_counts():
    names = [
        "li_101_900_bot.py",
        "li_101_1000_bot-1.py",
        "li_102_901_bot.py",
        "v_1_2_a.py",
        "\1.py",
    ]
    hand_in(dict.fromkeys(names, BOT))
    skipped = []
    entries = entries_in(Path("bots"), bool, lambda path: False, skipped.extend)
    assert entries.keys() == {"li (101)", "li (102)", "v_1_2_a", "?"}
    assert entries["li (101)"].items == {"bot.py": Path("bots", names[1])}
    assert not skipped


@pytest.mark.slow
def test_the_last_working_version_plays_on(write):
    write("r.toml", RULES + "keep_last_working = true\nsandbox = false\n")
    hand_in({"a.py": BOT, "b.py": BOT + "# b"})
    first = {
        it.policy: it.fingerprint for it in arena.tournament(roster="r.toml").standings.policies
    }
    for broken, cause in ("def act(:", "Cannot read"), ("def act(table): 1 / 0", "ZeroDivision"):
        hand_in({"b.py": broken})
        result = arena.tournament(roster="r.toml")
        assert {it.policy: it.fingerprint for it in result.standings.policies} == first
        [absent] = result.standings.absent
        assert (absent.name, absent.status) == ("b", "earlier version") and cause in absent.error
    assert "ZeroDivision" in Path("arena.db.logs/b.log").read_text()
    write("r.toml", Path("r.toml").read_text() + '[names]\nb = "Bea"')
    rows = arena.tournament(roster="r.toml").standings.policies
    assert {(it.entry, it.fingerprint) for it in rows} == set(first.items())
    assert [it.policy for it in rows if it.earlier_version] == ["Bea"]
    assert arena.match("a", "Bea", roster="r.toml").baseline.fingerprint == first["b"]
    hand_in({"b.py": BOT + "# mended"})
    standings = arena.tournament(roster="r.toml").standings
    assert not standings.absent and first["b"] not in {it.fingerprint for it in standings.policies}


def test_arenas_own_files_are_never_source(write, sql):
    write("bot.py", BOT)
    write("r.toml", 'game = "pig(goal=8)"\ncohort = "probe:2"\n[sides.dev]\nsource = "."\n')
    arena.match("dev", "random", roster="r.toml", output="page.html")
    arena.match("lowest", "centre", cohort="probe:1", db="other.db")
    if hasattr(os, "setxattr") and os.listxattr("page.html"):
        arena.leaderboard(output="board.csv")
    arena.match("dev", "random", roster="r.toml", output="page.html")
    assert sql("SELECT count(*) FROM runs") == [(1,)]
    [copy] = (each for each in Path("arena.db.frozen").iterdir() if each.is_dir())
    assert [each.name for each in copy.iterdir()] == ["bot.py"]
    (copy / "bot.py").write_text("def act(table): return 'hold'")
    arena.match("dev", "random", roster="r.toml", output="page.html")
    assert sql("SELECT count(*) FROM runs") == [(1,)] and (copy / "bot.py").read_text() == BOT


def test_a_nul_in_a_roster_is_refused(write):
    write("r.toml", '[sides.a]\nbuild = "ma\\u0000ke"\npolicy = "program:./bot"')
    with pytest.raises(arena.InputError, match="NUL"):
        arena.tournament(roster="r.toml")
