"""A key that is planted anywhere reaches no file."""

import zipfile
from pathlib import Path

import pytest

import arena
from arena.plugin.credentials import scrubbed

pytestmark = pytest.mark.usefixtures("toys", "no_quiet_time")
PLAIN, SHAPED = "Zq81plantedXy77", "sk-planted-0123456789abcdefghij"
CARELESS = """
import os, sys
KEY = os.environ["SERVICE_API_KEY"]
SHAPED = "-".join(["sk", "planted", "0123456789abcdefghij"])
class Bot:
    deterministic = False
    def reset(self, seat):
        self.fails = seat.stream % 3 == 0
    {} def act(self, observation, budget):
        print("using", KEY, SHAPED)
        budget.notes = {{"headers": {{"Authorization": KEY, SHAPED: 1}}}}
        if self.fails:
            raise __import__("arena").IllegalAction(f"401 for {{KEY}} and {{SHAPED}}")
        return 1
"""


def holders():
    """The files, and those in zips, that hold either key."""
    files = {str(it): it.read_bytes() for it in Path().rglob("*") if it.is_file()}
    for name in [each for each in files if each.endswith(".zip")]:
        with zipfile.ZipFile(name) as archive:
            files |= {f"{name}/{it}": archive.read(it) for it in archive.namelist()}
    return [it for it, data in files.items() if PLAIN.encode() in data or SHAPED.encode() in data]


@pytest.mark.parametrize("word", ["async", ""])
@pytest.mark.slow
def test_not_from_the_environment_an_error_a_note_or_a_print(word, write, cli, monkeypatch):
    monkeypatch.setenv("SERVICE_API_KEY", PLAIN)
    write("src/bot.py", CARELESS.format(word).replace("     def", "    def"))
    write("src/.env", f"SERVICE_API_KEY={PLAIN}")
    roster = """
        game = "duel"
        on_fault = "forfeit"
        [sides.careless]
        source = "src"
        policy = "bot.py"
        [sides.broken]
        source = "src"
        build = "echo $SERVICE_API_KEY; false"
        policy = "bot.py"
    """
    write("r.toml", roster)
    words = ("tournament", "bid", "--roster", "r.toml", "--cohort", "probe:6")
    done = cli(*words, "-o", "page.html")
    write("output.txt", done.stdout + done.stderr + cli("replay", "--forfeited").stdout)
    cli("export", "-o", "games.jsonl")
    cli("bundle", "-o", "claim.zip")
    assert "401 for [credential] and [credential]" in Path("output.txt").read_text()
    assert holders() == ["src/.env"]
    monkeypatch.setenv("SERVICE_API_KEY", "another-key-123")
    write("src/.env", "SERVICE_API_KEY=another-key-123")
    assert cli.json(*words, "--cohort", "probe:7")["reused_games"] == 12


def test_not_from_a_spec_a_roster_an_object_or_a_source_file(write, cli, monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", PLAIN)
    write("bot.py", "def act(seen, **args):\n    return 1")
    for args in (f'"a": "{SHAPED}"', f'"a": "{PLAIN}"', '"api_key": "abc123def456"'):
        spec = f'python(target="bot.py:act", args={{{args}}})'
        error = cli("match", spec, "bid", "--game", "duel", status=2).stderr
        assert "holds a credential" in error and args[7:-1] not in error
    with pytest.raises(arena.InputError, match=r"r\.toml holds a credential"):
        arena.tournament(roster=write("r.toml", f'[sides.a]\nbuild = "KEY={PLAIN} make"'))
    with pytest.raises(arena.InputError, match="holds a credential"):
        arena.match(lambda seen, key=PLAIN: 1, "bid", game="duel")
    write("bot.py", f"KEY = '{SHAPED}'\ndef act(seen):\n    return 1")
    arena.match("bot.py", "bid", game="duel", seeds=range(2))
    assert arena.bundle(output="claim.zip")[0].endswith("bot.py, which holds a credential.")
    assert sorted(holders()) == ["bot.py", "r.toml"]


@pytest.mark.parametrize(
    "text",
    [
        'llm(model="gpt-4o-mini-2024-07-18", max_tokens=1000, key_variable="MY_API_KEY_2")',
        "task-0123456789abcdefghij and sk-learn-is-not-a-credential",
        "token = tokenize(line1) at https://example.org:8080/v1",
        'args={"token_file": "keys/a1.txt", "secret": "./hidden1.json"}',
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert scrubbed(text) == text


def test_passwords_in_addresses_and_headers_are_hidden():
    text = "https://ann:hunter2@host/v1?key=AbCd1234EfGh5678 with Bearer abcd1234efgh5678"
    assert (
        scrubbed(text) == "https://[credential]@host/v1?key=[credential] with Bearer [credential]"
    )


@pytest.mark.parametrize("name", ["PGPASSWORD", "HFTOKEN", "SOLVERKEY", "CLIENTSECRET", "GH_PAT"])
def test_a_variable_is_known_by_the_end_of_its_name(monkeypatch, name):
    monkeypatch.setenv(name, PLAIN)
    assert scrubbed(f"sent {PLAIN}") == "sent [credential]"
