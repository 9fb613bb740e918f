import json
import sys

import pytest
from click.testing import CliRunner

from arena.drop7.game import drop7
from builtin_policies.learned.commands import group


@pytest.fixture(scope="session")
def positions():
    """Every position of some short games, with boards from nearly empty to full."""
    met = []
    for seed in range(8):
        episode = drop7().start(seed)
        while episode.end is None:
            met.append(position := episode.observe())
            episode.play(position.legal[len(met) * 3 % len(position.legal)])
    return met


@pytest.fixture(scope="session")
def train():
    """Runs the trainer in this process, and returns its JSON."""

    def run(path, *options, model="ntuple"):
        words = ["train", model, "-o", str(path), "--json", *map(str, options)]
        result = CliRunner().invoke(group, words, catch_exceptions=False)
        assert (result.exit_code, result.stderr) == (0, "")
        return json.loads(result.stdout)

    return run


@pytest.fixture(scope="session")
def command():
    def words(path, *options):
        return [sys.executable, "-m", "arena", "drop7", "train", "ntuple", "-o", path, *options]

    return words


@pytest.fixture(scope="session")
def lines_file(train, tmp_path_factory):
    path = tmp_path_factory.mktemp("lines") / "lines.safetensors"
    train(path, "--layout", "lines", "--games", 100)
    return path
