"""The study files that come with Arena."""

from pathlib import Path

import pytest

import arena

STUDIES = sorted((Path(__file__).parents[2] / "studies").glob("*.toml"))


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_every_study_registers(path, tmp_path):
    study = arena.register_study(path, db=tmp_path / "arena.db")
    assert study.verdict == "unfinished"
    assert study.candidates
