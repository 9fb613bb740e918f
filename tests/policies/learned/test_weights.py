import hashlib
import json

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import arena
from arena.drop7.game import drop7
from arena.testing import assert_conforms
from builtin_policies.learned import plugin


def test_the_bundled_weights():
    assert plugin.BUNDLED_NTUPLE.stat().st_size < 10_000_000
    assert plugin.ntuple().trained_on == (range(0x1D70_0000, 0x1D70_0000 + 500_000),)


def test_recorded_play_of_revision_1(positions, lines_file):
    """A revision promises the same play for ever."""
    policy = arena.load("policy", "expectimax(depth=2, samples=3, leaf=ntuple)")
    episode, lines = drop7().start(1), plugin.ntuple(lines_file)
    record = [lines.value(position) for position in positions]
    while episode.end is None:
        record.append((episode.play(policy.act(episode.observe(), arena.Budget())), episode.score))
    assert plugin.ntuple.revision == 1
    assert hashlib.sha256(repr(record).encode()).hexdigest()[:12] == "4c51127a6504"


def test_conformance(lines_file):
    assert_conforms("ntuple")
    assert_conforms(f'ntuple(weights="{lines_file}")')


def test_score_cannot_be_valued_in_moves(lines_file):
    with pytest.raises(arena.InputError, match="--target moves"):
        plugin.ntuple(lines_file, unit="moves")


def plant(name, number):
    return lambda tensors, record: np.put(tensors[name], 0, number)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (plant("weights", np.nan), "not finite in 'weights'"),
        (plant("bias", np.inf), "not finite in 'bias'"),
        (plant("weights", 1e9), "beyond"),
        (plant("keys", -5), "keys of no tuple"),
        (lambda tensors, record: np.put(tensors["keys"], [0, 1], 7), "same key twice"),
        (lambda tensors, record: tensors.pop("keys"), "does not match the layout 'lines'"),
        (lambda _, record: record["recipe"].update(layout="original"), "layout 'original'"),
        (lambda _, record: record["recipe"].update(layout="rings"), "rings"),
        (lambda _, record: record.update(format_version=2), "Upgrade Arena"),
        (lambda _, record: record.update(model="nnue"), "nnue weights"),
        (lambda _, record: record.update(kind="checkpoint"), "ntuple checkpoint"),
        (lambda _, record: record.update(trained_on="all"), "damaged record"),
    ],
)
def test_damaged_weights_are_refused_by_name(lines_file, tmp_path, damage, words):
    tensors = load_file(lines_file)
    with safe_open(lines_file, "numpy") as file:
        record = json.loads(file.metadata()["arena"])
    damage(tensors, record)
    save_file(tensors, path := tmp_path / "bad.safetensors", {"arena": json.dumps(record)})
    with pytest.raises(arena.InputError, match=rf"bad\.safetensors.*{words}"):
        plugin.ntuple(path)


def test_truncated_and_foreign_files_are_refused_by_name(lines_file, tmp_path):
    path, whole = tmp_path / "bad.safetensors", lines_file.read_bytes()
    for content in (b"", whole[:20], whole[:-1], whole + b"\n", b"some notes\n" * 9):
        path.write_bytes(content)
        with pytest.raises(arena.InputError, match=r"bad\.safetensors is truncated, or is not"):
            plugin.ntuple(path)
    save_file({"embedding": np.zeros(3)}, path)
    with pytest.raises(arena.InputError, match=r"bad\.safetensors was not written by Arena"):
        arena.match(f'expectimax(leaf=ntuple(weights="{path}"))', "lowest", db=tmp_path / "a.db")
