"""The study files that come with Arena."""

import re
import shutil
from itertools import filterfalse
from pathlib import Path

import pytest

import arena
from builtin_policies.learned.bundled import BUNDLED_NNUE

ROOT = Path(__file__).parents[2]
STUDIES = sorted((ROOT / "studies").glob("*.toml"))


def weights_of(path):
    return set(re.findall(r'weights="(\w+\.safetensors)"', path.read_text()))


@pytest.mark.parametrize("path", list(filter(weights_of, STUDIES)), ids=lambda path: path.stem)
def test_a_study_of_unbundled_weights_says_how_to_train_them_and_registers(path, tmp_path):
    for name in weights_of(path):
        assert f"-o {name}" in path.read_text()
        (tmp_path / name).write_bytes(BUNDLED_NNUE.read_bytes())
    study = arena.register_study(shutil.copy(path, tmp_path), db=tmp_path / "arena.db")
    assert study.verdict == "unfinished"


@pytest.mark.parametrize("path", list(filterfalse(weights_of, STUDIES)), ids=lambda path: path.stem)
def test_every_other_study_registers(path, tmp_path):
    study = arena.register_study(path, db=tmp_path / "arena.db")
    assert study.verdict == "unfinished"
