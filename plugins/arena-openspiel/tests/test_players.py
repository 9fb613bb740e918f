import csv
import re
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import expected_game_score

import arena
from arena.testing import assert_conforms

README = (Path(__file__).parents[1] / "README.md").read_text()
KUHN = "openspiel:kuhn_poker"


def readme_file(name):
    return re.search(rf"```python\n(# {name}\n.*?)```", README, re.DOTALL)[1]


def games(db=None):
    rows = arena.export(db=db)
    return {(row["policy"], row["opponent"], row["seed"]): row["actions"] for row in rows}


def play_digest(spec, game):
    rules, moves = arena.load("game", game), []
    episode = rules.start(7)
    players = [arena.load("policy", spec) for _ in range(rules.seats)]
    for seat, player in enumerate(players):
        player.reset(
            arena.Seat(index=seat, stream=seat, rules=episode.rules, scoring=rules.scoring)
        )
    while not episode.end:
        budget = arena.Budget(work=30)
        moves.append({it: players[it].act(episode.observe(it), budget) for it in episode.to_act})
        episode.play(moves[-1])
    return zlib.crc32(repr((moves, list(episode.scores))).encode())


@pytest.mark.slow
def test_a_cfr_policy_gains_what_openspiel_expects(write):
    write("solved.py", readme_file("solved.py"))
    names, game = {}, pyspiel.load_game("kuhn_poker")
    exec(readme_file("solved.py"), names)
    solved, uniform = names["average"](game), policy.UniformRandomPolicy(game)
    values = [
        expected_game_score.policy_value(game.new_initial_state(), pair)[seat]
        for seat, pair in enumerate([(solved, uniform), (uniform, solved)])
    ]
    spec = "openspiel_policy:solved.py:average"
    result = arena.match(spec, "random", game=KUHN, seeds=range(8_000), workers=1)
    print(sum(values), result.delta)
    assert result.delta.lower < sum(values) < result.delta.upper
    assert result.verdict == "pass"
    assert not result.candidate.reads_hidden


def test_a_policy_from_c_plays_from_its_information_state(write):
    write(
        "native.py",
        """
        import pyspiel

        solver = pyspiel.CFRSolver(pyspiel.load_game("kuhn_poker"))
        for _ in range(50):
            solver.evaluate_and_update_policy()
        average = solver.average_policy()
        """,
    )
    spec = "openspiel_policy:native.py:average"
    assert arena.match(spec, "random", game=KUHN, seeds=range(400), workers=1).verdict == "pass"


def test_a_policy_that_peeks_needs_the_whole_state_and_is_marked(write):
    write(
        "peek.py",
        """
        from open_spiel.python import policy

        class Peek(policy.Policy):
            def __init__(self, game):
                super().__init__(game, [0, 1])

            def action_probabilities(self, state, player_id=None):
                cards, seat = state.history(), state.current_player()
                return {int(cards[seat] > cards[1 - seat]): 1.0}
        """,
    )
    with pytest.raises(arena.InputError, match=r"state\.history.*whole_state=true"):
        arena.match("openspiel_policy:peek.py", "random", game=KUHN)
    spec = 'openspiel_policy(target="peek.py", whole_state=true)'
    result = arena.match(spec, "random", game=KUHN, workers=1)
    assert (result.verdict, result.candidate.reads_hidden) == ("pass", True)


@pytest.mark.parametrize(
    ("game", "marked"), [("leduc_poker", True), ("goofspiel(num_cards=4)", False), ("nim", False)]
)
def test_a_bot_hears_of_every_move_and_is_marked_only_if_there_are_secrets(game, marked, write):
    write(
        "listener.py",
        """
        import pyspiel

        class Listener(pyspiel.Bot):
            def __init__(self, player_id, rng):
                super().__init__()
                self.seat, self.rng = player_id, rng

            def restart_at(self, state):
                self.heard = state.history()

            def inform_action(self, state, player, action):
                assert state.history() == self.heard and player != self.seat
                self.heard.append(action)

            def inform_actions(self, state, actions):
                self.heard += actions

            def step(self, state):
                assert state.history() == self.heard
                action = self.rng.choice(state.legal_actions(self.seat))
                if not state.is_simultaneous_node():
                    self.heard.append(action)
                    state.apply_action(action)  # Its state is its own.
                return action
        """,
    )
    result = arena.match("openspiel_bot:listener.py", "random", game=f"openspiel:{game}", workers=1)
    assert (result.pairs, result.candidate.reads_hidden) == (64, marked)


@pytest.mark.slow
def test_openspiel_s_searches_keep_the_contract_and_win(write):
    assert_conforms("openspiel_mcts", game="openspiel:tic_tac_toe", work=50)
    write("searcher.py", readme_file("searcher.py"))
    sides = ["openspiel_mcts", "openspiel_ismcts", "openspiel_bot:searcher.py:make", "random"]
    arena.tournament(*sides, game="openspiel:leduc_poker", work=100, seeds=range(40), workers=1)
    rows = {row.policy: row for row in arena.leaderboard().tables[0].policies}
    assert [rows[side].reads_hidden for side in sides] == [True, False, True, False]
    assert [rows[side].rank for side in sides] == [None, 1, None, 2]


@pytest.mark.parametrize(
    ("spec", "game", "error"),
    [
        ("roshambo:greenburg", "roshambo", "Did you mean 'greenberg'"),
        ("roshambo:greenberg", KUHN, "--game roshambo"),
        ("mcts", KUHN, "hidden information"),
        ("alphabeta", "openspiel:oshi_zumo", "no simulator"),
        ("openspiel_mcts", "openspiel:oshi_zumo", "turn_based_simultaneous_game"),
        ("openspiel_mcts", "openspiel:2048", "pays only at its end"),
        ("openspiel_ismcts", "openspiel:liars_dice", "cannot deal"),
    ],
)
def test_a_player_refuses_a_game_that_it_cannot_play(spec, game, error):
    with pytest.raises(arena.InputError, match=error):
        arena.match(spec, "random", game=game, workers=1)


def test_a_roshambo_bot_s_draws_depend_on_its_own_seat_alone():
    bots = [f"roshambo:{name}" for name in ("randbot", "rockbot", "switchalot")]
    arena.tournament(*bots, game="roshambo", seeds=range(2), workers=1)
    throws = {key: [move[0] for move in moves] for key, moves in games().items()}
    assert throws[bots[0], bots[1], 0] == throws[bots[0], bots[2], 0] != throws[bots[0], bots[2], 1]
    assert min(np.bincount(throws[bots[0], bots[1], 0])) > 280


@pytest.mark.slow
def test_the_roshambo_tournament_reproduces_the_published_table(shared):
    bots = [f"{name}=roshambo:{name}" for name in pyspiel.roshambo_bot_names()]
    arena.tournament(*bots, game="roshambo", seeds=range(1), workers=2)
    returns = defaultdict(list)
    for row in arena.export():
        returns[row["policy"], row["opponent"]].append(row["score"])
        returns[row["opponent"], row["policy"]].append(-row["score"])
    with (shared / "openspiel/roshambo.csv").open() as file:
        table = {(it["bot"], it["opponent"]): it["mean_return"] for it in csv.DictReader(file)}
    pairs = [(np.mean(each), float(table[pairing])) for pairing, each in returns.items()]
    ranking = [(row.policy, row.value) for row in arena.leaderboard().tables[0].policies]
    print(correlation := np.corrcoef(np.transpose(pairs))[0, 1], ranking[:3])
    assert len(pairs) == 43 * 42
    assert correlation >= 0.99
    assert ranking[0][0] == "greenberg"
    for workers in (1, 2):
        arena.tournament(
            *bots[::4], game="roshambo", seeds=[1], workers=workers, db=f"{workers}.db"
        )
    assert games("1.db") == games("2.db")


@pytest.mark.parametrize(
    ("spec", "game", "digest"),
    [
        ("random", "openspiel:tarok", 1085961700),
        ("openspiel_mcts", 'openspiel(game="pig(winscore=20)", plies=2)', 2406757261),
        ("roshambo:switchalot", "roshambo", 2876025407),
        ("mcts", "openspiel:connect_four", 3469389841),
    ],
)
def test_recorded_play(spec, game, digest):
    """If this fails with OpenSpiel 2.0.2, a revision no longer vouches for the play."""
    assert play_digest(spec, game) == digest
