"""The NNUE: its kernel against the reference, its gradients, its trainer and its inspection."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import arena
from arena.drop7 import Position
from arena.drop7.lowlevel.bits import tagged
from arena.drop7.position import unpack
from arena.testing import assert_conforms
from builtin_policies.learned import plugin
from builtin_policies.learned.commands import group
from builtin_policies.learned.nnue import features, inference, reference
from builtin_policies.learned.nnue.gradients import by_row
from builtin_policies.learned.nnue.heads import Pass
from builtin_policies.learned.nnue.tensors import forms_of

DEEP = ("--head", "deep", "--width", 64, "--anneal-games", 1500)


@pytest.fixture(scope="module")
def boards(positions):
    """Real boards in their order, and then wild ones, up to full and with matches left standing."""
    random, wild = np.random.default_rng(0), []
    for _ in range(300):
        filled = np.arange(7, 0, -1)[:, None] <= random.integers(random.integers(8), 8, 7)
        cells = filled * random.integers(1, 10, (7, 7))
        wild.append(Position("".join(map(str, cells.ravel())), 1, random.integers(1, 6)))
    chosen = map(unpack, [*positions, Position("0" * 49, 1, 1), *wild])
    return np.array([tagged(board, rise) for board, _, rise in chosen], np.uint64)


@pytest.fixture(scope="module")
def deep_file(train, tmp_path_factory):
    path = tmp_path_factory.mktemp("deep") / "deep.safetensors"
    train(path, *DEEP, "--games", 1500, model="nnue")
    return path


def random_play(head, width, spread):
    random, play = np.random.default_rng(width), {}
    for name, form in forms_of(head, width).items():
        limit = spread // 16 if name == "table" else spread
        kind = np.int16 if form.integers == "I16" else np.int32
        play[name] = random.integers(-limit, limit, form.play_shape, kind)
    play["table"][::64] = 0
    return play


@pytest.mark.parametrize("spread", [1000, 32767], ids=["small", "overflowing"])
@pytest.mark.parametrize("head", ["linear", "deep"])
@pytest.mark.parametrize("width", [64, 128, 192, 256])
def test_every_route_equals_the_reference(boards, head, width, spread):
    play = random_play(head, width, spread)
    expected = reference.logits_of(play, boards)
    assert len(set(expected)) > 0.9 * len(boards)
    assert "portable" in inference.routes()
    for route in inference.routes()[:-1]:
        logits = inference.logits_from(play, boards, route)
        assert logits(len(boards)) == logits(len(boards)) == expected.tobytes(), route


def test_features_are_rows_of_the_table(boards):
    rows = features.features_of(features.codes_of(boards))
    assert features.are_afterstates(boards)
    assert rows.max() < features.ROWS and (rows[rows > 0] % 64).all()


def test_the_kernel_refuses_what_it_would_read_past(boards):
    play = random_play("deep", 64, 1000)
    with pytest.raises(ValueError, match="not so many boards"):
        inference.logits_from(play, boards)(len(boards) + 1)
    with pytest.raises(ValueError, match="not those of a network"):
        inference.logits_from(play | {"last": play["last"][1:]}, boards)


def test_a_head_s_gradients_are_its_slopes():
    random = np.random.default_rng(1)
    floats = {
        name: random.normal(0, 0.3, form.shape) for name, form in forms_of("deep", 64).items()
    }
    inputs, errors = random.random((9, 64)), random.normal(size=9)
    gradients, at_inputs = Pass(floats, 2, inputs).backward(errors)
    before = errors @ Pass(floats, 2, inputs).logits
    for name, gradient in gradients.items():
        nudge = random.normal(0, 1e-7, floats[name].shape)
        after = errors @ Pass(floats | {name: floats[name] + nudge}, 2, inputs).logits
        assert after - before == pytest.approx((gradient * nudge[2]).sum(), rel=1e-3), name
    nudge = random.normal(0, 1e-7, inputs.shape)
    after = errors @ Pass(floats, 2, inputs + nudge).logits
    assert after - before == pytest.approx((at_inputs * nudge).sum(), rel=1e-3)


def test_the_table_s_gradient_is_the_transpose_of_its_sums(boards):
    random, play = np.random.default_rng(2), random_play("linear", 64, 1000)
    sums = reference.sums_of(play["table"], boards)
    views = random.normal(size=sums.shape)
    assert (by_row(boards, views) * play["table"]).sum() == pytest.approx((views * sums).sum())


@pytest.mark.parametrize("recipe", [DEEP, ("--target", "moves", "--width", 64)])
def test_a_run_taken_further_equals_an_unbroken_one(train, tmp_path, recipe):
    train(tmp_path / "whole", *recipe, "--games", 320, model="nnue")
    train(tmp_path / "parts", *recipe, "--games", 110, model="nnue")
    assert train(tmp_path / "parts", *recipe, "--games", 320, model="nnue")["resumed_games"] == 110
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "parts").read_bytes()


@pytest.mark.parametrize("target", ["score", "moves"])
def test_it_learns(train, tmp_path, positions, target):
    options = ("--target", target, "--width", 64, "--anneal-games", 5000, "--games", 5000)
    first, *_, last = train(path := tmp_path / "net", *options, model="nnue")["curve"]
    assert last["mean_moves"] > 1.25 * first["mean_moves"]
    if target == "moves":
        moves = plugin.nnue(path, "moves").value(positions[0])
        assert plugin.nnue(path).value(positions[0]) == pytest.approx(3400 * moves)
    else:
        with pytest.raises(arena.InputError, match="--target moves"):
            plugin.nnue(path, "moves")


def test_conformance(deep_file, positions):
    assert_conforms("nnue")
    assert_conforms(f'expectimax(depth=2, leaf=nnue(weights="{deep_file}"))')
    leaf = plugin.nnue(deep_file)
    assert all(leaf.value(each) == leaf.value(each.mirror()) for each in positions)
    assert leaf.trained_on == (range(0x1D70_0000, 0x1D70_0000 + 1500),)


def inspect(*words):
    result = CliRunner().invoke(
        group, ["inspect", "--games", "8", *map(str, words)], catch_exceptions=False
    )
    return result.exit_code, result.stdout


@pytest.fixture
def planted(deep_file, tmp_path):
    def planted(defect):
        tensors = load_file(deep_file)
        with safe_open(deep_file, "numpy") as file:
            metadata = file.metadata()
        defect(tensors)
        save_file(tensors, path := tmp_path / "planted.safetensors", metadata)
        return path

    return planted


def both(name, index, value):
    """A defect of training, which the save has copied faithfully."""

    def plant(tensors):
        tensors[f"float.{name}"][index] = value
        floats = tensors[f"float.{name}"].astype(np.float32)
        tensors[f"play.{name}"][index] = forms_of("deep", 64)[name].quantised(floats)[index]

    return plant


def transposed(name, axes):
    def plant(tensors):
        play = tensors[f"play.{name}"]
        tensors[f"play.{name}"] = play.swapaxes(*axes).reshape(play.shape).copy()

    return plant


def test_sound_weights_pass_inspection(deep_file):
    for words in ((), (deep_file,)):
        status, report = inspect(*words)
        assert status == 0 and "OK: play computes what was trained" in report


@pytest.mark.parametrize(
    "defect",
    [
        transposed("first", (1, 2)),
        transposed("second", (1, 2)),
        transposed("linear", (0, 1)),
        lambda tensors: tensors["play.table"][8].fill(400),
    ],
    ids=["first", "second", "linear", "one row"],
)
def test_a_save_that_differs_from_the_floats_fails(planted, defect):
    status, report = inspect(planted(defect), "--json")
    found = json.loads(report)
    assert (status, found["passed"]) == (1, False)
    assert "Play does not compute what was trained" in found["findings"][0]


@pytest.mark.parametrize(
    ("defect", "layer", "state", "count"),
    [
        (both("bias", np.s_[1, :3], -9), 0, "dead", 3),
        (both("bias", np.s_[1, :5], 9), 0, "saturated", 5),
        (both("first_bias", np.s_[1], -99), 1, "dead", 8),
        (both("first_bias", np.s_[1, :2], 99), 1, "saturated", 2),
        (both("second_bias", np.s_[1], -99), 2, "dead", 32),
        (both("second_bias", np.s_[1, :4], 99), 2, "saturated", 4),
    ],
)
def test_dead_and_saturated_neurons_are_counted_by_head(planted, defect, layer, state, count):
    found = json.loads(inspect(planted(defect), "--json")[1])
    counts = [head["layers"][layer][state] for head in found["heads"]]
    assert counts[1] == count > max(counts[:1] + counts[2:])
    assert any(each.startswith("Rise 2") and f"{count} of" in each for each in found["findings"])


def test_pinned_weights_and_a_flat_output_are_found(planted, deep_file):
    assert "pinned" not in inspect(deep_file)[1] and "is flat" not in inspect(deep_file)[1]
    assert "last: 3 pinned at ±2" in inspect(planted(both("last", np.s_[0, :3], -2)))[1]
    report = inspect(planted(both("offset", 3, -99)))[1]
    assert "Rise 4: the output is flat" in report and report.count("is flat") == 1


@pytest.mark.parametrize(
    ("defect", "words"),
    [
        (lambda tensors: tensors.pop("play.last"), "does not match the layout"),
        (lambda tensors: tensors["play.table"][64].fill(1), "weights for no feature"),
        (lambda tensors: tensors.update({"play.first": tensors["float.first"]}), "does not match"),
    ],
)
def test_damaged_weights_are_refused_by_name(planted, defect, words):
    with pytest.raises(arena.InputError, match=rf"planted\.safetensors.*{words}"):
        plugin.nnue(planted(defect))


def test_another_model_s_weights_are_refused(lines_file):
    with pytest.raises(arena.InputError, match="is an ntuple weights file, where an nnue"):
        inspect(lines_file)
