"""The reference vectors, bit for bit."""

import hashlib
import json
import os
from collections import Counter

import pytest

import arena
from arena.drop7 import Position, Rules
from arena.drop7.game import drop7
from builtin_policies.plugin import (
    blend,
    centre,
    expectimax,
    fair,
    lowest,
    phase_horizon,
    phase_residual,
)

POLICIES = {
    "centre": centre,
    "lowest": lowest,
    "fair-d1": lambda: expectimax(depth=1, leaf=fair()),
    "fair-d2": lambda: expectimax(depth=2, leaf=fair()),
}
# A loop over an empty or truncated file would pass, so each file's length is checked.
LINES = {"games.jsonl": 60, "scripted_games.jsonl": 10, "leaves.jsonl": 500, "decisions.jsonl": 200}
COHORT_GAMES = {
    "fair-d1-64": 64,
    "fair-d2-64": 64,
    "fair-d2-k7-64": 64,
    "fair-d3-64": 64,
    "fair-d3-k7-64": 64,
    "fair-d3-screen": 4,
    "fair-d3-confirmation": 8,
    "fair-d3-historical-pair": 2,
    "fair-d3-7k-screen": 8,
    "fair-d3-7k-confirmation": 16,
    "fair-d4-confirmation": 8,
    "phase-safety-d3-7k-screen": 8,
    "fair+phase-0.25-d3-historical-pair": 2,
    "fair+phase-0.5-d3-historical-pair": 2,
    "fair+phase-1-d3-historical-pair": 2,
}


@pytest.fixture
def vectors(shared):
    def read(name):
        lines = (shared / "drop7" / name).read_text().splitlines()
        assert len(lines) == LINES[name], f"{name} is not whole"
        return [json.loads(line) for line in lines]

    return read


def position_of(vector):
    return Position(vector["board"], vector["next"], vector["rise"])


def leaf_named(name):
    if name.startswith("fair+phase-"):
        return blend(fair(), phase_residual("release_double"), float(name.split("-")[1]))
    return {
        "fair": fair,
        "phase-horizon": phase_horizon,
        "phase-horizon-release-double": lambda: phase_horizon("release_double"),
        "phase-safety": lambda: phase_horizon("safety"),
    }[name]()


def search_of(settings):
    depth, samples = settings["depth"], settings["samples"]
    return expectimax(
        depth, samples, leaf_named(settings["leaf"]), settings["max_work"], settings["max_cache"]
    )


def check_game(episode, vector):
    policy = POLICIES[vector["policy"]]() if vector["policy"] in POLICIES else None
    moves = []
    for disc, column in zip(vector["discs"], vector["columns"], strict=True):
        position, before = episode.observe(), episode.score
        assert position.next == disc
        assert policy is None or policy.act(position, arena.Budget()) == column
        episode.play(column)
        moves.append((column, episode.score - before, episode.observe().board))
    assert moves == list(zip(vector["columns"], vector["deltas"], vector["boards"], strict=True))
    assert (episode.score, episode.end or "cap") == (vector["score"], vector["end"])
    assert episode.metrics()["board_clear_points"] == 70_000 * vector["board_clears"]
    assert episode.metrics()["longest_chain"] == max(vector["waves"])
    text = "|".join(":".join(map(str, move)) for move in moves)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == vector["checksum"]


def test_seeded_games(vectors):
    for vector in vectors("games.jsonl"):
        check_game(drop7().start(vector["seed"]), vector)


def test_generated_rounds(vectors):
    for vector in vectors("scripted_games.jsonl"):
        seed = 0x5EED0000 + int(vector["round"][-2:])
        check_game(drop7(scripted=True).start(seed), vector)


def test_round_files(vectors, shared):
    paths = sorted((shared / "drop7" / "rounds").glob("*.json"))
    assert len(paths) == 2
    game = drop7(rounds=paths)
    for seed, path in enumerate(paths):
        games = [each for each in vectors("scripted_games.jsonl") if each["round"] == path.stem]
        assert games
        for vector in games:
            check_game(game.start(seed), vector)
        data = json.loads(path.read_text())
        generated = drop7(scripted=True).start(int(data["generatorSeedHex"], 16)).hidden()
        assert list(generated.discs) == data["discs"]
        assert list(map(list, generated.latent_rows)) == data["latentRows"]


def test_fair_leaves(vectors):
    leaf = fair()
    for vector in vectors("leaves.jsonl"):
        assert leaf.features(position_of(vector)) == vector["features"]
        assert leaf.value(position_of(vector)) == vector["fair"]


def test_phase_leaves(vectors):
    leaves = {
        "residual_default": phase_residual(),
        "residual_release_double": phase_residual("release_double"),
        "phase_horizon": phase_horizon(),
        "phase_horizon_release_double": phase_horizon("release_double"),
        "phase_safety": phase_horizon("safety"),
    }
    for vector in vectors("leaves.jsonl"):
        position, phase = position_of(vector), vector["phase_features"]
        combined = dict(list(vector["features"].items())[:13])
        assert leaves["residual_default"].features(position) == phase
        assert leaves["phase_horizon"].features(position) == combined | phase
        for key, leaf in leaves.items():
            assert leaf.value(position) == vector[key]


def test_searches(vectors):
    keys = ["column", "values", "completed_depth", "work", "nodes", "cache_hits", "cache_entries"]
    checked = Counter()
    for vector in vectors("decisions.jsonl"):
        for search in vector["searches"]:
            decision = search_of(search).decide(position_of(vector), arena.Budget())
            assert {key: getattr(decision, key) for key in keys} == {
                key: search[key] for key in keys
            }
            checked[search["leaf"]] += 1
    assert checked["fair"] > 500
    assert len(checked) >= 5


def affordable(games):
    """The quickest games of a cohort, or with ARENA_WHOLE_COHORTS set all of them (5 minutes)."""
    if os.environ.get("ARENA_WHOLE_COHORTS"):
        return games
    chosen, work = [], 0
    for game in sorted(games, key=lambda game: game["work"]):
        if work < 25_000_000:
            chosen.append(game)
            work += game["work"]
    return chosen


@pytest.mark.parametrize("name", COHORT_GAMES)
def test_cohorts(shared, name):
    cohorts = json.loads((shared / "drop7" / "cohorts.json").read_text())["cohorts"]
    (cohort,) = [each for each in cohorts if each["name"] == name]
    assert len(cohort["games"]) == COHORT_GAMES[name]
    config = cohort["config"]
    game, policy = drop7(rise_bonus=config["level_bonus"]), search_of(config)
    policy.reset(arena.Seat(rules=Rules(config["level_bonus"])))
    for expected in affordable(cohort["games"]):
        episode, budget, moves = game.start(expected["seed"]), arena.Budget(), 0
        while episode.end is None and moves < config["move_cap"]:
            episode.play(policy.act(episode.observe(), budget))
            moves += 1
        metrics = episode.metrics()
        assert expected == {
            "seed": expected["seed"],
            "score": episode.score,
            "moves": moves,
            "work": budget.spent,
            "cleared": metrics["clears"],
            "revealed": metrics["reveals"],
            "max_chain": metrics["longest_chain"],
            "end": episode.end or "cap",
        }
