import contextlib
import os
import pty
import signal
import subprocess
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import arena
from builtin_policies.learned import plugin
from builtin_policies.learned.commands import group
from builtin_policies.learned.files import SavedFile, workbench

LINES = ("--layout", "lines")


def checkpoint_of(path):
    return Path(f"{path}.checkpoint")


@pytest.mark.parametrize(
    "recipe",
    [
        ("--shared-games", 150),
        ("--method", "td", "--target", "score", "--shared-games", 50),
        (*LINES, "--method", "monte-carlo", "--target", "moves"),
    ],
)
def test_a_run_taken_further_equals_an_unbroken_one(train, tmp_path, recipe):
    whole = train(tmp_path / "whole", *recipe, "--games", 220)
    train(tmp_path / "parts", *recipe, "--games", 100)
    parts = train(tmp_path / "parts", *recipe, "--games", 220)
    assert (whole["resumed_games"], parts["resumed_games"]) == (0, 100)
    assert [point["games"] for point in parts["curve"]] == [100, 200, 220]
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "parts").read_bytes()
    assert len(list(tmp_path.iterdir())) == 4


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_process_resumes_exactly(command, train, tmp_path, stop):
    path = tmp_path / "stopped"
    words = command(path, *LINES, "--checkpoint-minutes", "0.001")
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        deadline = time.monotonic() + 60
        while not path.exists() and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.01)
        process.send_signal(stop)
        message = process.communicate()[1]
    if stop == signal.SIGINT:
        assert process.returncode == 130
        assert "To resume" in message and "Traceback" not in message
    games = SavedFile(checkpoint_of(path), "checkpoint", "ntuple").record.curve[-1].games
    done = subprocess.run(command(path, *LINES, "--games", str(games + 50)), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert f"Resumed after {games:,} games" in done.stdout.decode()
    train(tmp_path / "whole", *LINES, "--games", games + 50)
    assert path.read_bytes() == (tmp_path / "whole").read_bytes()
    assert len(list(tmp_path.iterdir())) == 4


def test_training_improves_play(train, tmp_path):
    first, *_, last = train(tmp_path / "w", "--games", 2000)["curve"]
    assert last["mean_moves"] > 1.15 * first["mean_moves"]


def test_a_seed_chooses_games_within_the_train_cohort(train, tmp_path):
    last = (2**24 - 1) * pow(0x9E3779, -1, 2**24) % 2**24  # begins on the cohort's last seed
    other = train(tmp_path / "other", *LINES, "--games", 5, "--seed", last)
    assert other["curve"] != train(tmp_path / "usual", *LINES, "--games", 5)["curve"]
    assert plugin.ntuple(tmp_path / "other").trained_on == (
        range(0x1E6F_FFFF, 0x1E70_0000),
        range(0x1D70_0000, 0x1D70_0004),
    )


def test_limits(train, tmp_path):
    assert 1000 <= train(tmp_path / "a", *LINES, "--moves", 1000, "--games", 900)["moves"] < 1100
    timed = train(tmp_path / "b", *LINES, "--minutes", 0.001)
    assert timed["seconds"] >= 0.06
    assert train(tmp_path / "b", *LINES, "--minutes", 0.001)["games"] == timed["games"]


def test_earlier_training_is_replaced_only_on_request(train, tmp_path):
    train(path := tmp_path / "w", *LINES, "--games", 3)
    before = path.read_bytes()
    with pytest.raises(arena.InputError, match=r"--layout lines \(not original\)"):
        train(path, "--games", 3)
    checkpoint_of(path).unlink()
    with pytest.raises(arena.InputError, match="no checkpoint"):
        train(path, *LINES, "--games", 5)
    assert path.read_bytes() == before
    assert train(path, *LINES, "--games", 2, "--seed", 1, "--fresh")["games"] == 2


@pytest.mark.parametrize("name", ["w", "w.checkpoint"])
def test_other_files_are_never_replaced(train, tmp_path, name):
    (tmp_path / name).write_text("my notes")
    with pytest.raises(arena.InputError, match="left as it is"):
        train(tmp_path / "w", *LINES, "--games", 1, "--fresh")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["my notes"]


def test_an_output_that_cannot_be_had_is_refused_before_training(train, tmp_path):
    with pytest.raises(arena.InputError, match="Cannot write"):
        train(tmp_path / "absent" / "w", *LINES)
    with workbench(tmp_path / "w"), pytest.raises(arena.InputError, match="Another process"):
        train(tmp_path / "w", *LINES)


@pytest.mark.parametrize(
    "options", ["--games 0", "--rate nan", "--minutes inf", "--layout lines --shared-games 5"]
)
def test_bad_options(tmp_path, options):
    words = options.split()
    result = CliRunner().invoke(group, ["train", "ntuple", "-o", str(tmp_path / "w"), *words])
    assert result.exit_code == 2 and words[-2] in result.stderr


def test_progress_is_shown_on_a_terminal(command, tmp_path):
    ours, theirs = pty.openpty()
    words, shown = command(tmp_path / "w", *LINES, "--games", "30"), b""
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=theirs, env=environment):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how Linux reports the end
            while part := os.read(ours, 4096):
                shown += part
    os.close(ours)
    assert b"30 games, lately scoring" in shown
