"""Plays a little with each plugin that has libraries of its own, and on a cluster."""

from distributed import LocalCluster
from stable_baselines3 import PPO

import arena

GAMES = ("chess", "openspiel:kuhn_poker", "pettingzoo:tictactoe_v3", "gymnasium:CartPole-v1")

if __name__ == "__main__":
    brief = {"seeds": range(4), "max_moves": 9}
    for game in GAMES:
        assert not arena.match("a=random", "b=random", game=game, **brief).failures
    PPO("MlpPolicy", "CartPole-v1").save("ppo")
    assert not arena.match("sb3(model='ppo.zip')", "random", game=GAMES[-1], **brief).failures
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert not arena.match(
            "lowest", "centre", cluster=cluster.scheduler_address, **brief
        ).failures
    assert arena.verify().passed and "<svg" in arena.leaderboard(format="html").text
