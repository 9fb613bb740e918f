"""docs/guides/methods.md, with real training."""

import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import arena

PUBLISHED = np.array([500 / 500, (500 - 83.114) / 420, (1600 - 174.631) / 1450])


def texts_of(figure):
    return {text.strip() for text in ElementTree.parse(figure).getroot().itertext()}


def other_environment(folder):
    """It has the same libraries, under other paths."""
    venv.create(folder)
    own = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        (own / each.name).symlink_to(each)
    return folder / "bin" / Path(sys.executable).name


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_guide_ends_with_curves_a_checkpoint_a_table_and_a_bundle(
    run_guide, tmp_path, tmp_path_factory, monkeypatch
):
    pytest.importorskip("stable_baselines3")
    monkeypatch.delenv("ARENA_DB", raising=False)
    printed, db = run_guide("guides/methods.md"), tmp_path / "arena.db"
    assert "5 runs of ppo, 5 runs of a2c" in " ".join(printed.split())
    # Training magnifies each machine's rounding, so the margin may vary.
    assert re.search(r"Verdict: (PASS|INCONCLUSIVE) \(confirmatory\)", printed)
    assert {"ppo", "a2c", "step"} <= texts_of(tmp_path / "curves.svg")
    assert "ppo" in texts_of(tmp_path / "figure.svg")
    table = (tmp_path / "table.tex").read_text()
    assert all(f"\n{row} " in table for row in ("cartpole", "acrobot", "pendulum", "IQM"))
    assert "trpo (imported)" in table
    aggregates = arena.show(db=db).standings.suite.aggregates
    assert aggregates["mean"]["trpo"].value == pytest.approx(PUBLISHED.mean())
    assert aggregates["median"]["trpo"].value == pytest.approx(np.median(PUBLISHED))

    reviewer = tmp_path_factory.mktemp("reviewer")
    zipfile.ZipFile(tmp_path / "claim.zip").extractall(reviewer / "claim")
    shutil.rmtree(tmp_path)
    python = other_environment(reviewer / "env")
    assert "stable_baselines3==" in (reviewer / "claim/requirements.txt").read_text()
    for words in (
        ["verify", "--sample", "1"],
        ["replay", "--live", "--policy", "ppo@best", "--worst"],
    ):
        command = [python, "-Pm", "arena", *words]
        done = subprocess.run(command, cwd=reviewer / "claim", capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
