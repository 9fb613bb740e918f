"""Print a digest of each bundled component's play. test_signatures.py runs this in both builds."""

import hashlib
import json

import arena
from arena.drop7.game import drop7
from arena.drop7.lowlevel import engine, workloads
from builtin_policies.learned.plugin import nnue
from builtin_policies.plugin import (
    afterstate,
    blend,
    centre,
    expectimax,
    fair,
    lowest,
    oracle,
    phase_horizon,
    phase_residual,
    random,
    scaled,
    viability,
)


class Tall:
    def values(self, positions):
        return -500.0 * (positions.boards[:, :3] > 0).sum(axis=(1, 2)) + positions.next


def digest(record):
    return hashlib.sha256(repr(record).encode()).hexdigest()[:12]


def play(game, policy, seeds, cap=2000, work=None):
    record = []
    for seed in seeds:
        episode, budget = game.start(seed), arena.Budget(work=work)
        if hasattr(policy, "reset"):
            policy.reset(
                arena.Seat(stream=seed * 0xFFFF_FFFF, rules=episode.rules, hidden=episode.hidden())
            )
        for _ in range(cap):
            column = episode.play(policy.act(episode.observe(), budget))
            record.append((column, episode.score, episode.observe().board, budget.spent))
            if episode.end:
                break
        record.append((episode.end, episode.metrics()))
    return digest(record)


def leaves(evaluator):
    values = []
    for seed in range(6):
        episode = drop7().start(seed)
        while episode.end is None:
            position = episode.observe()
            values.append((evaluator.value(position), hash(position)))
            episode.play(position.legal[len(values) % len(position.legal)])
    return digest(values)


def cautious(outcomes):
    return 0.75 * outcomes.max() + 0.25 * outcomes.min()


def variant(**options):
    return play(drop7(), expectimax(2, 2, Tall(), **options), [8], cap=40)


SEEDS = [0, 1, 2, 0x4D70_0000, 0xFFFF_FFFF]
signatures = {
    "drop7": play(drop7(rise_bonus=7000), lowest(), SEEDS),
    "drop7 scripted": play(drop7(scripted=True), lowest(), SEEDS),
    "drop7 workload": digest(workloads.random_games(20)),
    "random": play(drop7(), random(), SEEDS),
    "centre": play(drop7(), centre(), SEEDS),
    "lowest": play(drop7(), lowest(), SEEDS),
    "fair": leaves(fair()),
    "scaled": leaves(scaled(fair(roughness=3), 0.3)),
    "expectimax": play(drop7(), expectimax(1, 5, fair()), SEEDS[:3]),
    "expectimax deep": play(drop7(), expectimax(3, 2, fair(), cache=9), [5], cap=12),
    "expectimax limited": play(drop7(), expectimax(2, 3, fair()), [6], work=800),
    "expectimax batch": play(drop7(), expectimax(2, 2, Tall()), [7], cap=20),
    "expectimax root": variant(objective=cautious, root_samples=3, critical="early"),
    "expectimax last": variant(objective=cautious, objective_at="last", critical="late"),
    "expectimax moves": variant(reward="moves"),
    "expectimax safe": variant(death=0, max_risk=0.1, risk_depth=3),
    "phase_horizon": leaves(phase_horizon()),
    "phase_horizon safety": leaves(phase_horizon("safety", low_cap_load=-7)),
    "phase_residual": leaves(phase_residual("release_double")),
    "blend": leaves(blend(fair(), Tall(), 0.3, calibrate=True)),
    "blend convex": leaves(blend(fair(), Tall(), 0.3, "convex")),
    "blend tie_break": leaves(blend(fair(), Tall(), 50, "tie_break")),
    "afterstate": play(
        drop7(), afterstate(3, 2, Tall(), 900, 100, death=-1e6), [11], cap=8, work=2500
    ),
    "nnue": leaves(nnue()),
    "drop7 luck": digest(
        list(drop7().luck(scaled(nnue(), 1.5), 12, [3, 2, 4, 1, 5, 0, 6] * 2, 60))
    ),
    "oracle": play(drop7(scripted=True), oracle(3), [9], cap=40),
    "oracle points": play(drop7(scripted=True), oracle(3, "points"), [9], cap=40, work=200),
    "viability": play(drop7(), viability(), [10]),
}
print(json.dumps({"compiled": not engine.__file__.endswith(".py"), "signatures": signatures}))
