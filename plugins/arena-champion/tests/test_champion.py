import pytest

import arena


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARENA_DB", raising=False)


def test_it_plays_as_it_did_in_its_study():
    """Other weights, or another search, need another name."""
    result = arena.match("champion2", "champion", seeds=range(2), max_moves=40)
    assert result.candidate.fingerprint.startswith("e635c90fb13eab4d")
    assert [row["score"] for row in arena.export()] == [142406, 141848, 142406, 145365]


def test_its_network_names_the_seeds_of_both_trainings():
    trained_on = arena.load("evaluator", "nnue2").trained_on
    assert list(map(len, trained_on)) == [1_600_000, 5_000_000]
    assert all(0x1D700000 <= each.start < each.stop <= 0x1E700000 for each in trained_on)
