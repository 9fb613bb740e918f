import json

import pytest

import arena
from arena.drop7.game import drop7
from builtin_policies.plugin import lowest


@pytest.fixture(scope="session")
def positions():
    """Every position of three short games."""
    met = []
    for seed in range(3):
        episode = drop7().start(seed)
        while episode.end is None:
            met.append(episode.observe())
            episode.play(lowest().act(met[-1], arena.Budget()))
    return met


@pytest.fixture
def round_file(tmp_path):
    """Writes a valid round of ten moves, with some keys changed, or dropped if None."""

    def write(filename="round.json", **changes):
        data = {
            "format": "drop7-scripted-round-v1",
            "id": "short-1",
            "name": "Short",
            "generatorSeedHex": "",
            "maximumMoves": 10,
            "discs": [2, 2, 5, 6, 7, 7, 6, 5, 7, 6],
            "latentRows": [[7, 6, 5, 4, 3, 2, 1]] * 3,
        } | changes
        path = tmp_path / filename
        path.write_text(json.dumps({key: data[key] for key in data if data[key] is not None}))
        return path

    return write
