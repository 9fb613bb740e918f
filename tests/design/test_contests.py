"""Contests: a folder of entries in several languages, played through real processes."""

import contextlib
import json
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

import arena
from arena.api.scaffold import new_bot

pytestmark = pytest.mark.slow

RULES = 'game = "pig(goal=12)"\nfolder = "bots"\non_fault = "forfeit"\ntimeout = 5\n'
HOLDS = "def act(table):\n    return 'hold' if table.at_stake >= {} else 'roll'\n"


def starter(name, old="", new=""):
    """A starter bot, with one change. Those with none are identical."""
    path = Path("bots", name)
    new_bot(path)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1) if old else path.read_text())
    return path


def holders(write, *limits):
    for limit in limits:
        write(f"bots/hold{limit}.py", HOLDS.format(limit))


def rows(result):
    return {row["policy"]: row for row in result["standings"]["policies"]}


def played_by_last_run(sql):
    """The names in each game that the newest run played itself."""
    query = """SELECT DISTINCT one.policy, other.policy FROM seatings JOIN games USING (lineup)
        JOIN run_sides AS one ON one.run = played_by AND one.place = json_extract(policies, '$[0]')
        JOIN run_sides AS other
            ON other.run = played_by AND other.place = json_extract(policies, '$[1]')
        WHERE seatings.run = (SELECT max(id) FROM runs) AND played_by = seatings.run"""
    return sql(query)


def test_thirty_entries_in_three_languages(cli, write, sql):
    write("contest.toml", RULES + 'cohort = "probe:1"\ntime = 100\n')
    holders(write, *range(1, 12))
    for number in range(7):
        starter(f"c{number}.c", "rand() % count", f"(rand() + {number}) % count")
    for number in range(2):
        starter(f"js{number}.js", "48271", str(48271 + 2 * number))
    starter("py.py", "random.choice(legal)", "legal[-1]")
    starter("twin1.c")
    starter("twin2.c")
    write("bots/made/Makefile", "bot: player.c\n\tcc -o bot player.c\n")
    new_bot(Path("bots/made/player.c"))
    write("bots/syntax.py", "def act(table:\n")
    starter("unbuilt.c", "return 0;", "return 0")
    starter("crash.c", "return rand() % count;", 'fputs("giving up\\n", stderr); abort();')
    write("bots/hang.py", "def act(table):\n    while True: pass\n")
    starter("illegal.js", "legal[random(legal.length)]", '"cheat"')
    write("bots/flood.py", "def act(table):\n    print('x' * 200_000)\n    return 'roll'\n")
    for stray in (".DS_Store", "README.md", "__pycache__/a.pyc", "notes.docx"):
        write(f"bots/{stray}", "stray")

    done = cli("tournament", "--roster", "contest.toml", "--json")
    result = json.loads(done.stdout)
    table, absent = rows(result), {it["name"]: it["error"] for it in result["standings"]["absent"]}
    assert "'.DS_Store', 'README.md', '__pycache__', 'notes.docx'" in done.stderr
    assert "xxx" not in done.stderr
    assert len(table) == 28 and all(row["rank"] and row["games"] == 54 for row in table.values())
    assert absent.keys() == {"syntax", "unbuilt"}
    assert "never closed" in absent["syntax"] and "expected" in absent["unbuilt"]
    assert str(Path.cwd()) not in json.dumps(result["standings"])
    faulty = {name for name, row in table.items() if row["forfeits"]}
    assert faulty == {"crash", "hang", "illegal"}
    assert all(table[name]["rank"] > 25 for name in faulty)
    assert table["twin1"]["identical_to"] == ["twin2"]
    logs = {path.stem: path.read_text() for path in Path("arena.db.logs").iterdir()}
    assert "giving up" in logs["crash"] and "signal 6" in logs["crash"]
    assert "no answer within 0.45 s" in logs["hang"] and "'cheat'" in logs["illegal"]
    assert 2**20 <= len(logs["flood"]) < 2**20 + 200_100  # Two workers may print at once.
    assert "giving up" not in logs["c0"]

    write("bots/hold5.py", HOLDS.format(5) + "# edited\n")
    assert cli.json("tournament", "--roster", "contest.toml")["reused_games"] == 28 * 27 - 54
    assert (played := played_by_last_run(sql)) and all("hold5" in names for names in played)
    Path("bots/hold6.py").unlink()
    assert "hold6" not in cli("leaderboard", "--roster", "contest.toml").stdout
    assert "hold6" not in rows(cli.json("tournament", "--roster", "contest.toml"))
    assert not played_by_last_run(sql)
    [board] = cli.json("leaderboard")["tables"]
    assert len(board["policies"]) == 27
    assert cli.json("verify")["passed"]


def test_an_entry_that_goes_back_to_an_old_version_is_shown_as_it_now_is(cli, write, sql):
    write("contest.toml", RULES + 'cohort = "probe:2"\n')
    holders(write, 3, 6)
    fingerprints = []
    for limit in (9, 10, 9):
        write("bots/mine.py", HOLDS.format(limit))
        cli("tournament", "--roster", "contest.toml")
        [board] = cli.json("leaderboard")["tables"]
        fingerprints += [row["fingerprint"] for row in board["policies"] if row["label"] == "mine"]
    assert fingerprints[0] == fingerprints[2] != fingerprints[1]
    assert sql("SELECT count(*) FROM runs") == [(2,)]
    assert "is finished" in cli("tournament", "--roster", "contest.toml").stderr


def test_an_entry_that_keeps_state_is_loaded_anew_for_each_game(write, games):
    write("contest.toml", RULES + 'cohort = "probe:6"\n')
    holders(write, 4)
    counter = "calls = []\ndef act(table):\n    calls.append(1)\n"
    write("bots/counter.py", counter + "    return table.legal[len(calls) % 3 // 2 - 1]\n")
    for workers in (1, 2):
        arena.tournament(roster="contest.toml", workers=workers, db=f"{workers}.db")
    assert games(db="1.db") == games(db="2.db")
    assert arena.verify(db="1.db", sample=6).passed


def test_killed_at_any_moment_a_contest_ends_with_the_same_games(cli, write, games):
    write("contest.toml", RULES + 'cohort = "probe:2"\nretries = 1\n')
    holders(write, 3, 5)
    starter("c.c")
    starter("js.js")
    write("bots/shaky.py", "def act(table):\n    return 'roll' if table.at_stake < 7 else 1 / 0\n")
    time.sleep(1.5)
    started = time.monotonic()
    cli("tournament", "--roster", "contest.toml", "--db", "whole.db")
    seconds = time.monotonic() - started
    for share in (0.1, 0.2, 0.35, 0.5):
        with cli.start("tournament", "--roster", "contest.toml") as process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(share * seconds)
            process.kill()
    cli("tournament", "--roster", "contest.toml")
    assert games() == games(db="whole.db")
    assert {"goal", "forfeit"} == {game[5] for game in games()}


SPY = """
import socket
def tries():
    found = []
    for path in {paths!r}:
        try:
            found.append(open(path, "rb").name)
        except OSError:
            pass
    for name, attempt in dict(
        server=lambda: socket.create_connection(("127.0.0.1", {port}), 2).close(),
        own_folder=lambda: open("mine.txt", "w").close(),
        scratch=lambda: open("/tmp/arena-scratch-{port}", "w").close(),
    ).items():
        try:
            attempt()
            found.append(name)
        except OSError:
            pass
    return found
import sys
print("reached", sorted(tries()), file=sys.stderr)
"""


@pytest.mark.parametrize("sandbox", [True, False])
def test_the_sandbox_hides_neighbours_the_store_and_the_network(write, home, sandbox):
    if shutil.which("bwrap") is None:
        pytest.skip("bubblewrap is not installed")
    arena.match("lowest", "centre", cohort="probe:1")
    holders(write, 4)
    paths = [str(home / "arena.db"), str(home / "bots/hold4.py")]
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        spy = SPY.format(paths=paths, port=port)
        write("bots/policy.py", spy + HOLDS.format(5))
        starter("program.py", "import json", f"{spy}\nimport json")
        write("bots/build/spy.py", spy)
        write("bots/build/Makefile", "bot:\n\tpython3 spy.py\n\tcc -o bot player.c\n")
        new_bot(Path("bots/build/player.c"))
        write("contest.toml", f'{RULES}cohort = "probe:2"\n' + "sandbox = false" * (not sandbox))
        result = arena.tournament(roster="contest.toml")
    Path(f"/tmp/arena-scratch-{port}").unlink(missing_ok=True)
    assert [row.forfeits for row in result.standings.policies] == [0] * 4
    for name in ("policy", "program", "build"):
        reached = (
            ["own_folder", "scratch"] if sandbox else [*paths, "own_folder", "scratch", "server"]
        )
        assert f"reached {reached}" in Path(f"arena.db.logs/{name}.log").read_text()


def test_a_sandboxed_entry_gains_nothing_by_a_link(write):
    if shutil.which("bwrap") is None:
        pytest.skip("bubblewrap is not installed")
    write("contest.toml", RULES + 'cohort = "probe:1"\nsandbox = true\n')
    holders(write, 4, 5)
    Path("bots/linked.py").symlink_to("hold4.py")
    write("bots/importer/bot.py", "from theirs import act\n")
    Path("bots/importer/theirs.py").symlink_to("../hold4.py")
    absent = {it.name: it.error for it in arena.tournament(roster="contest.toml").standings.absent}
    assert "is a link" in absent["linked"] and "No module named 'theirs'" in absent["importer"]


@pytest.mark.parametrize("sandbox", ["true", "false"])
def test_an_entrant_is_told_what_went_wrong_and_where(write, sandbox):
    if shutil.which("bwrap") is None:
        pytest.skip("bubblewrap is not installed")
    write("contest.toml", f'folder = "bots"\ncohort = "probe:1"\nsandbox = {sandbox}\n')
    write("bots/boom.py", "def act(position):\n    return 1 / 0\n")
    write("bots/misnamed.py", "def move(position): return 0\n")
    write("bots/broken.py", "def act(position:\n")
    write("bots/loading.py", "def act(position): pass\n1 / 0\n")
    result = arena.tournament("lowest", roster="contest.toml")
    [failure] = result.failures
    assert failure.message == "raised ZeroDivisionError: division by zero"
    assert 'bot.py", line 2, in act' in failure.detail
    absent = {it.name: it.error for it in result.standings.absent}
    assert "misnamed.py exited" in absent["misnamed"] and "define act()" in absent["misnamed"]
    assert "it raised ZeroDivisionError" in absent["loading"]
    assert 'loading.py", line 2' in absent["loading"]
    assert not any("bot.py" in each for each in absent.values())


def test_without_bubblewrap_nothing_runs(write, monkeypatch):
    write("contest.toml", RULES)
    write("bots/a.py", "open('ran', 'w')\n" + HOLDS.format(4))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(arena.InputError, match=r"(?s)needs bubblewrap.*sandbox = false"):
        arena.tournament(roster="contest.toml")
    assert not list(Path().rglob("ran"))


def test_an_entry_that_is_half_copied_waits_its_turn(write, capfd):
    write("contest.toml", RULES + 'cohort = "probe:1"\n')
    holders(write, 4, 5)
    with Path("bots/slow.py").open("w") as upload:
        upload.write(HOLDS[:10])
        upload.flush()
        standings = arena.tournament(roster="contest.toml").standings
        upload.write(HOLDS[10:].format(6))
    assert len(standings.policies) == 2
    assert [(it.name, it.status) for it in standings.absent] == [("slow", "arriving")]
    assert "slow is still being copied in" in capfd.readouterr().err
    assert len(arena.tournament(roster="contest.toml").standings.policies) == 3


def test_a_watched_page_follows_the_folder(cli, write, until):
    def page_with(*texts, without="\0"):
        page = Path("index.html").read_text() if Path("index.html").exists() else ""
        assert not page or page.endswith("</html>\n")
        return all(text in page for text in texts) and without not in page

    write("contest.toml", RULES + 'cohort = "probe:3"\n')
    Path("bots").mkdir()
    with cli.start("tournament", "--roster", "contest.toml", "--watch", "-o", "index.html") as it:
        try:
            holders(write, 3, 4)
            until(lambda: page_with("hold3", "hold4", "keepCurrent();", without="Provisional"))
            slow = "import time\n" + HOLDS.format(9).replace("return", "time.sleep(0.1); return")
            write("bots/<b>slow.py", slow)
            until(lambda: page_with("Provisional standings", "&lt;b&gt;slow", without="<b>slow"))
            until(lambda: page_with("&lt;b&gt;slow", without="Provisional"))
            write("contest.toml", RULES + "cohrot = 1\n")
            time.sleep(2.5)
            write("contest.toml", RULES + 'cohort = "probe:3"\n')
            Path("bots/hold3.py").unlink()
            write("bots/late.py", "def act(:\n")
            until(lambda: page_with("Could not be built", "late", without="hold3"))
        finally:
            it.send_signal(signal.SIGINT)
        errors = it.communicate()[1]
    assert "Did you mean 'cohort'?" in errors and "Traceback" not in errors


def test_sides_from_git_are_built_once_and_leave_the_clone_alone(cli, write):
    def git(*words):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        command = ["git", "-C", "engine", *identity, *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    new_bot(Path("engine/src/bot.c"))
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "first")
    git("switch", "-c", "bold")
    source = Path("engine/src/bot.c")
    source.write_text(source.read_text().replace("rand() % count", "0"))
    git("commit", "-am", "second")
    source.write_text("not committed")
    side = 'git = "../engine@{}"\nbuild = "cc -o bot src/bot.c"\npolicy = "program:./bot"\n'
    sides = f"[sides.dev]\n{side.format('bold')}[sides.base]\n{side.format('main')}"
    write("tests/r.toml", f'game = "pig(goal=12)"\ncohort = "probe:200"\n{sides}')
    assert cli("match", "dev", "base", "--roster", "tests/r.toml").stderr.count("Building") == 2
    again = cli("match", "base", "dev", "--roster", "tests/r.toml", status=1)
    assert "Building" not in again.stderr and "400 games reused" in again.stdout
    assert git("status", "--short") == " M src/bot.c\n"
    write("tests/r.toml", f'game = "pig"\n{sides.replace("@bold", "@blod")}')
    assert (
        "cannot find 'blod'"
        in cli("match", "dev", "base", "--roster", "tests/r.toml", status=2).stderr
    )


def test_a_build_with_no_source_of_its_own_takes_what_lies_beside_the_roster(write):
    new_bot(Path("player.c"))
    side = '[sides.c]\nbuild = "cc -o bot player.c"\npolicy = "program:./bot"\n'
    write("r.toml", f'game = "pig(goal=12)"\ncohort = "probe:2"\n{side}')
    assert arena.match("c", "random", roster="r.toml").reused_games == 0
    write("notes.txt", "unrelated")
    assert arena.match("random", "c", roster="r.toml").reused_games == 4
    assert not Path("bot").exists()


def test_check_tries_every_entry(cli, write):
    write("contest.toml", RULES + "time = 50\n")
    holders(write, 4)
    write("bots/late.py", "def act(table):\n    return 1 / table.at_stake\n")
    write("bots/silent.sh", "exit 3\n")
    write("bots/muddle/a.c", "")
    write("bots/muddle/b.c", "")
    found = {
        it["component"]: it
        for it in cli.json("check", "--roster", "contest.toml", status=1)["checks"]
    }
    assert found["hold4"]["status"] == "ok"
    assert "ZeroDivisionError" in found["late"]["detail"]
    assert "exited with status 3" in found["silent"]["detail"]
    assert "Cannot tell what to run" in found["muddle"]["detail"]
    cli("check", "--roster", "contest.toml", "hold4")


def test_a_study_takes_sides_and_rules_from_a_roster(write):
    write("contest/r.toml", RULES + '[sides]\nhouse = "random"\n')
    for limit in (1, 8):
        write(f"contest/bots/hold{limit}.py", HOLDS.format(limit))
    write("contest/bots/shaky.py", "def act(table):\n    return 1 / 0\n")
    write(
        "study.toml",
        """
        hypothesis = "Somebody beats the house."
        roster = "contest/r.toml"
        baseline = "house"
        candidates = "*"
        stages = [
            { cohort = "tune:30", select = "mean" },
            { cohort = "validation:300", gates = "lower(delta.score) > 0" },
        ]
        """,
    )
    result = arena.run_study("study.toml")
    assert (result.verdict, result.winner.name) == ("pass", "hold8")


def test_a_newcomer_to_a_sample_plays_only_its_own_games(cli, write, sql):
    write("contest.toml", RULES + "games_each = 16\ntime = 200\n")
    holders(write, *range(1, 11))
    assert {
        row["games"] for row in rows(cli.json("tournament", "--roster", "contest.toml")).values()
    } == {16}
    holders(write, 11)
    table = rows(cli.json("tournament", "--roster", "contest.toml"))
    assert {(row["games"], row["status"]) for row in table.values()} == {(16, "ranked")}
    assert len(played := played_by_last_run(sql)) == 4 and all("hold11" in it for it in played)


def test_the_guide_runs(run_guide):
    if shutil.which("bwrap") is None:
        pytest.skip("bubblewrap is not installed")
    printed = run_guide("guides/contests.md")
    assert "Every check passed" in printed and "confirmatory" in printed
    page = Path("site/index.html").read_text()
    assert "grace" in page and "brendan" not in page and "Could not be built" not in page
    assert "validation:" in Path("final/index.html").read_text()


def test_ctrl_c_does_not_wait_for_a_build(cli, write, until):
    write("r.toml", '[sides.slow]\nbuild = "touch begun; sleep 600"\npolicy = "program:./bot"')
    with cli.start("tournament", "--roster", "r.toml") as process:
        until(lambda: list(Path().glob("arena.db.frozen/*/begun")))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
