"""The study files that come with Arena."""

from pathlib import Path

import pytest

import arena

ROOT = Path(__file__).parents[2]
STUDIES = sorted((ROOT / "studies").glob("*.toml"))


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_every_study_registers_as_it_was_published(path, tmp_path):
    study = arena.register_study(path, db=tmp_path / "arena.db")
    assert study.verdict == "unfinished"
    results = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    if path.name != "fair-roughness.toml":  # an example, with no published result
        assert f"| `{path.name}` | `{study.registration}` |" in results
