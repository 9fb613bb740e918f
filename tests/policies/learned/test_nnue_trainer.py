"""The trainer's kernel against its reference, and its threads against one."""

import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import arena
from arena.drop7.lowlevel.bits import canonical, tagged, untagged
from builtin_policies.learned.bundled import BUNDLED_NNUE
from builtin_policies.learned.files import SavedFile
from builtin_policies.learned.nnue import kernel
from builtin_policies.learned.nnue.descent import Descent
from builtin_policies.learned.nnue.features import ROWS
from builtin_policies.learned.nnue.inference import bound, routes
from builtin_policies.learned.nnue.network import DISCOUNT, ENDLESS, Weights
from builtin_policies.learned.nnue.selfplay import GOES_ON, TARGET, Rewards, player_of
from builtin_policies.learned.nnue.tensors import forms_of
from builtin_policies.learned.nnue.threads import Threads

SCORE = Rewards(0.0, 1 / 3400, DISCOUNT, ENDLESS, 2000)
SMALL = ("--head", "deep", "--width", 64)


@pytest.fixture(scope="module")
def bundled():
    return Weights(BUNDLED_NNUE).tensors("play")


@pytest.fixture(scope="module")
def examples(bundled):
    player = player_of(bundled, SCORE, routes()[0])
    return np.concatenate([player(seed).examples for seed in range(5)])


def made_canonical(example):
    board, rise = untagged(tuple(example[:TARGET]))
    return [*tagged(canonical(board), rise), *example[TARGET:]]


def random_floats(forms):
    random = np.random.default_rng(0)
    floats = {name: random.normal(0, 0.15, form.shape) for name, form in forms.items()}
    floats["table"][::64] = 0
    floats["table"][1::64, 0] = 2  # at the limit
    return {name: each.astype(np.float32) for name, each in floats.items()}


@pytest.mark.parametrize(
    "rewards", [SCORE, Rewards(1.0, 0.0, 0.9, 10.0, 12)], ids=["score", "capped"]
)
def test_the_kernel_plays_the_reference_s_games(bundled, rewards):
    for seed in (0, 1, 0x1E6F_FFFF):
        expected = player_of(bundled, rewards, "reference")(seed)
        assert list(expected.examples[:, GOES_ON]) == [1] * (expected.moves - 2) + [0]
        for route in routes()[:-1]:
            moves, score, noted = player_of(bundled, rewards, route)(seed)
            assert (moves, score) == (expected.moves, expected.score)
            assert list(map(made_canonical, noted.tolist())) == expected.examples.tolist()


@pytest.mark.parametrize(
    ("head", "width"), [("linear", 64), ("deep", 128), ("deep", 192), ("deep", 256)]
)
def test_every_route_takes_the_reference_s_steps(examples, head, width):
    forms, descents = forms_of(head, width), []
    for route in routes():
        descents.append(descent := Descent(random_floats(forms), forms, route, Threads(2)))
        descent.step(examples, 0.003)
    *kernels, reference = descents
    before = random_floats(forms)
    for name, form in forms.items():
        moved = np.linalg.norm(reference.floats[name] - before[name])
        assert np.linalg.norm(kernels[0].floats[name] - reference.floats[name]) < 0.01 * moved
        assert (kernels[0].play[name] == form.quantised(kernels[0].floats[name])).all()
        assert all((each.floats[name] == kernels[0].floats[name]).all() for each in kernels)
    for name, expected in reference.notes.items():  # these keep the gradients' sizes
        assert np.linalg.norm(kernels[0].notes[name] - expected) < 1e-3 * np.linalg.norm(expected)
    assert np.abs(kernels[0].floats["table"]).max() == 2


def test_the_kernel_refuses_what_it_would_write_past(bundled, examples):
    network, batch = bound(bundled, "portable"), kernel.new_batch(256, 10)
    squares = np.zeros(ROWS, np.float32)
    for call in (
        partial(kernel.backward, network, batch, examples, (0, 11), (1, 0), (), ()),
        partial(kernel.backward, network, batch, examples[:3], (0, 4), (1, 0), (), ()),
        partial(kernel.backward, network, batch, examples, (0, 4), (1, 0), (), ()),
        partial(kernel.find_users, network, batch, examples),
        partial(kernel.descend, network, batch, squares, squares, (0, 1), (1, 1, 1, 1)),
        partial(kernel.new_batch, 100, 10),
    ):
        with pytest.raises(ValueError, match="not"):
            call()


def test_the_weights_do_not_depend_on_the_workers(train, tmp_path):
    for workers in (1, 2, 99):
        train(tmp_path / f"{workers}", *SMALL, "--games", 600, "--workers", workers, model="nnue")
    assert len({(tmp_path / name).read_bytes() for name in ("1", "2", "99")}) == 1


def test_a_failure_in_any_thread_is_raised():
    with pytest.raises(ZeroDivisionError):
        Threads(3).run([partial(time.sleep, 0.05), partial(divmod, 1, 0)])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_process_resumes_exactly_with_other_workers(train, tmp_path, stop):
    path = tmp_path / "stopped"
    words = [sys.executable, "-m", "arena", "drop7", "train", "nnue", "-o", path, *map(str, SMALL)]
    words += ["--workers", "3", "--checkpoint-minutes", "0.001"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        deadline = time.monotonic() + 60
        while not path.exists() and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.01)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    games = SavedFile(Path(f"{path}.checkpoint"), "checkpoint", "nnue").record.curve[-1].games
    options = (*SMALL, "--games", games + 200)
    assert train(path, *options, "--workers", 1, model="nnue")["resumed_games"] == games
    train(tmp_path / "whole", *options, model="nnue")
    assert path.read_bytes() == (tmp_path / "whole").read_bytes()


@pytest.mark.parametrize(
    ("plane", "bits"), [(0, 8 << 56), (1, 0x7F << 48), (2, 1)], ids=["phase", "code", "hole"]
)
def test_a_checkpoint_with_an_impossible_board_is_refused(train, tmp_path, plane, bits):
    train(tmp_path / "w", *SMALL, "--games", 3, model="nnue")
    tensors = load_file(checkpoint := tmp_path / "w.checkpoint")
    with safe_open(checkpoint, "numpy") as file:
        metadata = file.metadata()
    tensors["waiting"][0, :TARGET][plane] |= np.uint64(bits)
    save_file(tensors, checkpoint, metadata)
    with pytest.raises(arena.InputError, match=r"w\.checkpoint is damaged"):
        train(tmp_path / "w", *SMALL, "--games", 5, model="nnue")


def test_training_goes_on_from_other_weights_and_inherits_their_seeds(train, tmp_path):
    champion = ("--head", "deep", "--width", 256, "--start-from", BUNDLED_NNUE, "--seed", 1)
    whole, resumed = tmp_path / "whole", tmp_path / "resumed"
    report = train(whole, *champion, "--games", 60, model="nnue")
    assert report["curve"][0]["mean_score"] > 250_000  # random weights make under 100,000
    assert report["trained_on"] == [[0x1D70_0000, 1_600_000], [0x1D70_0000 + 0x9E_3779, 60]]
    for games in (30, 60):
        train(resumed, *champion, "--games", games, model="nnue")
    assert resumed.read_bytes() == whole.read_bytes()
    with pytest.raises(arena.InputError, match=r"was trained with --start-from \w{64} "):
        train(whole, *champion[:4], "--seed", 1, model="nnue")
    with pytest.raises(arena.InputError, match="give --head deep --width 256 as it has"):
        train(tmp_path / "other", *champion[4:], model="nnue")
