"""The policy `uci`, with real processes."""

import contextlib
import shlex

import pytest
from arena_chess.options import declared_in
from arena_chess.report import move_of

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
        (
            {"work": 9, "clock_ms": 700.0, "moves_to_go": 12},
            {},
            "go nodes 9 wtime 700 btime 700 movestogo 12",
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


@pytest.mark.parametrize(("other", "score"), [("", 0.5), ("p", 0)])
def test_a_flag_against_a_bare_king_is_a_draw(match, standin, book, other, score):
    game = book(f"4k3/{other}{8 - len(other)}/8/8/8/8/8/Q3K3 w - -")
    match(f"slow={standin('--sleep 0.3')}", game=game, clock="0.25+0", seeds=range(1))
    [row] = (row for row in arena.export() if row["policy"] == "slow")
    assert (row["end"], row["score"], row["seats"][0]["lost_on_time"]) == ("time", score, True)
    assert arena.verify().passed


@pytest.fixture
def answer(engine, standin, book):
    """What an engine's first move comes to: its action and its notes."""

    def play(*flags, fen="r3k3/1P6/8/8/8/8/4P3/4K1NR w Kq -", rules=""):
        policy = engine(standin(shlex.join(flags), depth=1))
        episode, budget = arena.load("game", book(fen, rules)).start(0), arena.Budget()
        policy.reset(arena.Seat(rules=episode.rules))
        return episode.play(policy.act(episode.observe(), budget)), budget.notes

    return play


@pytest.mark.parametrize(
    ("lines", "notes"),
    [
        (["info depth 6 score cp 900 upperbound"], {"cp": 7, "depth": 1}),
        (["info depth 6 score lowerbound mate 2"], {"cp": 7, "depth": 1}),
        (["info depth 4", "info score mate -3", "info depth 5"], {"mate": -3, "depth": 4}),
        (["info multipv 1 seldepth 9 depth 3 score cp +12 wdl 1 2 3"], {"cp": 12, "depth": 3}),
    ],
)
def test_only_the_main_line_s_exact_score_is_noted(answer, lines, notes):
    assert answer("--score=cp 7", *(f"--say={line}" for line in lines))[1] == notes


def test_a_bound_does_not_adjudicate(answer):
    said = "--say=info score cp 900 upperbound"
    action, notes = answer("--score=cp 7", said, rules=", resign_score=600")
    assert (action[1], notes["cp"]) == (7, 7)


def test_moves_are_read_as_engines_write_them(book):
    position = arena.load("game", book("r3k3/1P6/8/8/8/8/4P3/4K2R w Kq -")).start(0).observe()
    spellings = {
        "b7b8q": "b7b8Q b7b8=Q B7B8Q b8=Q+ b7-b8q",
        "b7a8n": "b7xa8N bxa8=N",
        "e2e4": "E2E4 e2-e4 e4",
        "e1g1": "O-O 0-0 o-o E1G1",
        "h1h8": "Rh8+ Rh1-h8",
    }
    for move, texts in spellings.items():
        assert {move_of(text, position) for text in texts.split()} == {move}
    assert [move_of(text, position) for text in ("b8", "0000", "Qd4")] == ["b8", "0000", "Qd4"]


def test_a_move_may_follow_other_text(answer):
    assert answer("--say=White (1) : bestmove b7b8Q ponder e8e7")[0] == "b7b8q"


def test_a_line_that_is_not_understood_is_shown_once(answer, capfd):
    lines = ["No such option: 1", "No such option: 2", "info score 12", "info nodes many"]
    answer("--declare=option name Broken", *(f"--say={line}" for line in lines))
    shown = [line.partition("not UCI: ")[2] for line in capfd.readouterr().err.splitlines()]
    assert list(filter(None, shown)) == list(
        map(repr, ["option name Broken", lines[0], *lines[2:]])
    )


@pytest.mark.parametrize(
    ("declared", "name", "sent"),
    [
        ("Net type string default a.nnue", "Net", " <empty>"),
        ("Log type string default ", "Log", " "),
        ("Log type string default ", "Motto", " <empty>"),
    ],
)
def test_an_empty_option_is_written_the_engine_s_way(
    engine, standin, tmp_path, declared, name, sent
):
    flags = shlex.join([f"--declare=option name {declared}", "--echo-to", str(tmp_path)])
    engine(standin(flags, options={name: ""}))
    assert f"setoption name {name} value{sent}\n" in (tmp_path / "commands").read_text()


def test_an_engine_that_searches_on_is_told_why_it_cannot_play(match, standin):
    failure = failure_of(match(standin("--endless"), work=50))
    assert "It ignores `go nodes`" in failure.message
    assert "Traceback" not in failure.detail


def test_threads_and_spin_options_are_declared(engine, standin):
    policy = engine(standin(options={"threads": 3}))
    assert policy.threads == 3
    assert policy.tunables == {
        "options.Hash": (16, 1, 64),
        "options.threads": (3, 1, 8),
        "options.Skill Level": (20, -20, 20),
        "options.UCI_Elo": (1500, 1000, 2000),
    }


def test_an_option_s_keywords_may_be_in_any_letter_case():
    option = declared_in("option name Style Type String Default calm")
    assert (option.name, option.type, option.default) == ("Style", "string", "calm")
