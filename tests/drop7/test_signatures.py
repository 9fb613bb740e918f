"""A revision promises the same play for ever. Give new play a new name or parameter."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import arena
import builtin_policies
from arena.drop7 import plugin as game_plugin
from builtin_policies import plugin
from builtin_policies.learned import plugin as learned

RECORDED = {
    "drop7": "a345f08c72e7",
    "drop7 scripted": "2c6649b76c75",
    "drop7 workload": "d2d1c3292806",
    "random": "9dbba4f34598",
    "centre": "8fc49162ede0",
    "lowest": "77c55db43f56",
    "fair": "fde339f18ea3",
    "scaled": "039c723c2513",
    "expectimax": "41a22c7d5457",
    "expectimax deep": "e700cfc8bd1b",
    "expectimax limited": "b9a802fa03fe",
    "expectimax batch": "f3f7ac61afce",
    "expectimax root": "9b0858b48f16",
    "expectimax last": "938112e816ec",
    "expectimax moves": "8f6dd99d5c91",
    "expectimax safe": "295424fdc0d9",
    "phase_horizon": "a9c551c0901c",
    "phase_horizon safety": "92fa3a8cb85e",
    "phase_residual": "02f411453978",
    "blend": "3dc733572e3e",
    "blend convex": "1c95d293d843",
    "blend tie_break": "bf46fa59b47f",
    "afterstate": "8695d8bf6f8b",
    "nnue": "84ab0462621b",
    "drop7 luck": "a64db8fe86b2",
    "oracle": "387fecd1eda1",
    "oracle points": "3c5a9371b73f",
    "viability": "32176f6a11fd",
}


def run_signatures(**environment):
    script = Path(__file__).with_name("signatures.py")
    done = subprocess.run(
        [sys.executable, script], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_recorded_play():
    result = run_signatures()
    assert result["compiled"] == (os.environ.get("ARENA_INTERPRETED") != "1")
    assert result["signatures"] == RECORDED


@pytest.mark.slow
def test_interpreted_source_plays_the_same(tmp_path):
    for package in (arena, builtin_policies):
        source = Path(package.__file__).parent
        shutil.copytree(source, tmp_path / source.name, ignore=shutil.ignore_patterns("*.so"))
    assert run_signatures(PYTHONPATH=str(tmp_path)) == {"compiled": False, "signatures": RECORDED}


def test_the_signatures_are_those_of_revision_1():
    factories = game_plugin.arena_games() | plugin.arena_policies() | plugin.arena_evaluators()
    factories |= learned.arena_evaluators()
    assert {factories[name.split()[0]].revision for name in RECORDED} == {1}
