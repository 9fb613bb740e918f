"""docs/guides/methods.md, with real training."""

import re
from xml.etree import ElementTree

import pytest

import arena


@pytest.mark.slow
def test_the_guide_ends_with_a_verdict_a_table_and_a_figure(run_guide, tmp_path, monkeypatch):
    pytest.importorskip("stable_baselines3")
    monkeypatch.delenv("ARENA_DB", raising=False)
    printed = run_guide("guides/methods.md")
    # Training magnifies each machine's rounding, so the margin may vary.
    assert re.search("Verdict: (PASS|INCONCLUSIVE)", printed)
    assert "5 runs of ppo, 5 runs of a2c" in " ".join(printed.split())
    rows = list(arena.export(db=tmp_path / "arena.db"))
    assert (len(rows), len({row["fingerprint"] for row in rows})) == (30 * 32, 30)
    table = (tmp_path / "table.tex").read_text()
    assert all(f"\n{row} " in table for row in ("cartpole", "acrobot", "lake", "IQM"))
    figure = ElementTree.parse(tmp_path / "figure.svg").getroot()
    assert {"ppo", "a2c"} <= {text.strip() for text in figure.itertext()}
