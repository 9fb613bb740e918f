"""`champion2`: the champion's search, with a network that was trained for longer."""

import json
from pathlib import Path

import arena

_WEIGHTS = Path(__file__).with_name("nnue2.safetensors")


@arena.hookimpl
def arena_evaluators() -> arena.Factories:
    return {"nnue2": f"nnue(weights={json.dumps(str(_WEIGHTS), ensure_ascii=False)})"}


@arena.hookimpl
def arena_policies() -> arena.Factories:
    return {
        "champion2": "afterstate(depth=3, samples=1, leaf=nnue2, margin=20000, inner_margin=5000)"
    }
