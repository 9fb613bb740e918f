"""The policy `uci`, with real processes."""

import contextlib
import shlex

import pytest

import arena


def failure_of(result):
    assert result.verdict == "invalid"
    assert result.candidate.mean_score is None
    return result.failures[0]


@pytest.fixture
def engine():
    with contextlib.ExitStack() as stack:
        yield lambda spec: stack.enter_context(contextlib.closing(arena.load("policy", spec)))


@pytest.fixture
def heard(standin, engine, book, tmp_path):
    """The commands that an engine gets for Black's first move."""

    def play(budget, **parameters):
        policy = engine(standin(f"--echo-to {shlex.quote(str(tmp_path))}", **parameters))
        episode = arena.load("game", "chess(plies=0)").start(0)
        episode.play("e2e4")
        policy.reset(arena.Seat(index=1, rules=episode.rules))
        episode.play(policy.act(episode.observe(), budget))
        return (tmp_path / "commands").read_text().splitlines()

    return play


def test_the_conversation_is_as_recorded(heard):
    """If this fails, raise the revision of `uci`."""
    budget = arena.Budget(work=50)
    options = {"style": "very risky", "Hash": 4, "Threads": 1, "Clear Hash": True, "Motto": "a b"}
    assert heard(budget, options=options) == [
        "uci",
        "setoption name Threads value 1",
        "setoption name Clear Hash",
        "setoption name Hash value 4",
        "setoption name Motto value a b",
        "setoption name Style value Very Risky",
        "isready",
        "ucinewgame",
        "isready",
        "position fen rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 moves e2e4",
        "go nodes 50",
    ]
    assert budget.spent == 50


@pytest.mark.parametrize(
    ("limits", "own", "go"),
    [
        ({"work": 50}, {"nodes": 20, "depth": 3}, "go nodes 20 depth 3"),
        ({"work": 10}, {"nodes": 20}, "go nodes 10"),
        ({"time_ms": 0.5}, {}, "go movetime 1"),
        (
            {"clock_ms": 700.9, "opponent_clock_ms": 900.0, "increment_ms": 80.0},
            {},
            "go wtime 900 btime 700 winc 80 binc 80",
        ),
    ],
)
def test_limits_reach_the_engine(heard, limits, own, go):
    assert heard(arena.Budget(**limits), **own)[-1] == go


def test_an_engine_with_no_limit_is_not_set_searching(match, standin):
    with pytest.raises(arena.InputError, match="Give --work, --time or --clock"):
        match(standin())


@pytest.mark.parametrize("budget", [{"work": 10}, {"time": 50}, {"clock": "60+1"}])
def test_an_engine_that_dies_mid_search_is_a_crash(match, standin, budget):
    failure = failure_of(match(standin("--die --from-ply 2"), **budget))
    assert (failure.kind, failure.move) == ("crash", 3)
    assert "exited with status 1" in failure.message
    assert "the hash table is on fire" in failure.detail


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("exit 3", "exited with status 3 before `uciok`"),
        ("exec cat", "Is it a UCI engine"),
        ("exec yes hello", "'hello' where `uciok` was due"),
        ("echo 'Error (unknown command): uci'; exec cat >/dev/null", "Is it a UCI engine"),
    ],
)
def test_a_program_that_is_no_engine_is_refused_before_play(match, uci, script, body, message):
    with pytest.raises(arena.InputError, match=message):
        match(uci(script("impostor", body)), work=10)


def test_a_missing_engine_is_refused_before_play(match, uci):
    with pytest.raises(arena.InputError, match="no-such-engine"):
        match(uci("./no-such-engine"), work=10)


def test_an_engine_that_never_moves_meets_the_deadline(match, standin):
    assert failure_of(match(standin("--sleep 600", depth=1), timeout=1)).kind == "hang"


@pytest.mark.parametrize("move", ["(none)", "0000", "a1a8", ""])
def test_a_bad_best_move_is_invalid(match, standin, move):
    failure = failure_of(match(standin(f"--bestmove '{move}'", depth=1)))
    assert failure.kind == "illegal"
    assert f"played '{move or '(none)'}'" in failure.message


def test_a_namesake_in_the_current_folder_is_not_run(
    match, uci, script, standin_command, monkeypatch
):
    real = script("tools/engine", f"exec {standin_command}")
    script("engine", "exit 1")
    monkeypatch.setenv("PATH", str(real.parent), prepend=":")
    assert match(uci("engine", depth=1)).pairs == 2


def test_a_path_may_hold_spaces_and_accents(match, uci, script, standin_command):
    path = script("mes moteurs/échecs 象", f"exec {standin_command}")
    assert match(uci(shlex.quote(str(path)), depth=1)).pairs == 2


def test_a_changed_binary_does_not_inherit_games(match, uci, script, standin_command):
    results, games = [], []
    for salt in "ab":
        results.append(
            match(uci(script("engine", f"exec {standin_command} --salt {salt}"), depth=1))
        )
        games.append([row["actions"] for row in arena.export()])
    assert results[0].run != results[1].run
    assert results[0].candidate.fingerprint != results[1].candidate.fingerprint
    assert games[0] != games[1]


@pytest.mark.parametrize("ply", [0, 2], ids=["in the audit", "in play"])
def test_searching_more_nodes_than_asked_is_invalid(match, standin, ply):
    failure = failure_of(match(standin(f"--nodes 58300 --from-ply {ply}"), work=50))
    assert failure.kind == "budget"
    assert "58,300" in failure.message


def test_ignoring_its_own_node_limit_is_invalid(match, standin):
    assert "ignores nodes=50" in failure_of(match(standin("--nodes 5000", nodes=50))).message


def test_a_misspelt_option_stops_the_match_with_the_nearest_name(match, standin):
    with pytest.raises(arena.InputError, match="Did you mean 'Skill Level'"):
        match(standin(options={"SkillLevel": 3}), work=10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"Hash": 65}, "from 1 to 64, not '65'"),
        ({"Hash": 1.5}, "whole number"),
        ({"Hash": True}, "whole number"),
        ({"Style": "Risky"}, "Solid or Very Risky"),
        ({"UCI_LimitStrength": 1}, "true or false"),
        ({"Motto": "a\nquit"}, "one line"),
        ({"Hash": 2, "hash": 3}, "twice"),
        ({"UCI_Chess960": True}, "standard chess"),
        ({"zzz": 1}, "It declares: Hash, Threads"),
    ],
)
def test_options_must_fit_what_the_engine_declares(engine, standin, options, message):
    with pytest.raises(arena.InputError, match=message):
        engine(standin(options=options))


@pytest.mark.parametrize(
    ("parameters", "deterministic"),
    [
        ({"options": {"Threads": 1, "Skill Level": 20}}, True),
        ({"options": {"threads": 2}}, False),
        ({"options": {"Skill Level": -3}}, False),
        ({"options": {"UCI_LimitStrength": True}}, False),
        ({"deterministic": False}, False),
    ],
)
def test_random_settings_are_declared(engine, standin, parameters, deterministic):
    assert engine(standin(**parameters)).deterministic is deterministic


def test_an_elo_that_is_not_in_force_draws_a_warning(engine, standin):
    assert "UCI_LimitStrength" in engine(standin(options={"UCI_Elo": 1200})).warnings[0]


def test_running_out_of_time_is_an_ordinary_loss(match, standin):
    result = match(standin("--sleep 0.3"), clock="0.25+0", seeds=range(1))
    assert not result.failures
    assert (result.candidate.time_losses, result.candidate.mean_score) == (2, 0)
    assert [row["end"] for row in arena.export()] == ["time", "time"]
