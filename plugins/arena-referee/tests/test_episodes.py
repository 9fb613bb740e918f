"""One game at a time, with real referees and bots."""

import json
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from arena_referee.results import RefereeError, results_in

import arena

TRUE = arena.Command(("true",))
WON = 'print(json.dumps({"ranks": [0, 1]}))'


def play(episode, *bots):
    episode.play(dict(zip(episode.to_act, bots or [TRUE] * len(episode.to_act), strict=True)))
    return episode


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", "7 seat0 seat1"),
        ("-q", "-q 7 seat0 seat1"),
        ("{SEED} {PLAYERS}", "7 seat0 seat1"),
        ("-p2 {P2} -p1 {P1} -d seed={SEED}", "-p2 seat1 -p1 seat0 -d seed=7"),
        ("--bot={PLAYERS}", "--bot=seat0 --bot=seat1"),
        ("%DIR%/%ALL_PLAYERS%.exe", "seat0 seat1"),
        ("./%DIR%/%P1%.exe %P2%", "seat0 seat1"),
        ("""'{"a": 1}' '${HOME}' {PLAYERS}""", '{"a": 1} ${HOME} seat0 seat1'),
    ],
)
def test_placeholders(referee, arguments, expected):
    source = f"""
import re
open("seen", "w").write(re.sub("/[^ ]*/", "", " ".join(sys.argv[1:])))
{WON}"""
    play(arena.load("game", referee(source, arguments)).start(7))
    assert Path("seen").read_text() == expected


@pytest.mark.parametrize(
    ("arguments", "parameters", "message"),
    [
        ("{SEED}", "", "names no bot, but seats=2"),
        ("{P1} {P2}", "seats=3", "names {P1} {P2}, but seats=3"),
        ("{P0} {P1}", "", "counting from {P1}"),
        ("{SEEDS} {PLAYERS}", "", "{SEEDS}, which is no placeholder"),
        ("{seed} {PLAYERS}", "", "{seed}, which is no placeholder"),
        ("%DIR% %ALL_PLAYERS%", "", "%DIR%, which is no placeholder"),
        ("%DIR%/%ALL_PLAYERS%.py", "", "for a file's name"),
        ("bots/{P1} bots/{P2}", "", "for a file's name"),
        ("%ALL_PLAYERS%", "deterministic=true", "Add {SEED}"),
        ("", "score_range=[0, 9]", "Add points=true"),
        ("", "points=true, score_range=[9, 0]", "the lowest and the highest"),
        ("", "points=true, score_range=[9]", "the lowest and the highest"),
        ("", "seats=0", "seats must be"),
    ],
)
def test_bad_parameters_name_their_cause(referee, arguments, parameters, message):
    with pytest.raises(arena.InputError) as caught:
        arena.load("game", referee(WON, arguments, parameters))
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "start",
    ["[bot]", "bot.split(' ')", "bot, shell=True", "f'sh -c \"{bot}\"', shell=True"],
)
def test_a_bot_starts_as_given_however_the_referee_starts_it(referee, tmp_path, start):
    home = tmp_path / "it's $(a) bot"
    (home / "lib").mkdir(parents=True)
    (home / "lib/helper.py").write_text("import sys; print(sys.argv[1:], open('data').read())")
    (home / "data").write_text("here")
    words = ["two words", "$HOME", '"; touch oops', "{P2}"]
    argv = (sys.executable, "-S", "-m", "helper", *words)
    source = f"bot = sys.argv[2]\nsubprocess.run({start}, stdout=open('seen', 'w'))\n{WON}"
    bot = arena.Command(argv, str(home), (str(home / "lib"),))
    play(arena.load("game", referee(source)).start(0), bot, TRUE)
    assert Path("seen").read_text() == f"{words} here\n"


def test_a_bot_that_outlives_the_referee_is_ended_and_no_file_is_left(referee):
    source = f"""
bot = subprocess.Popen(sys.argv[2], stdout=subprocess.PIPE)
json.dump([sys.argv[2], bot.pid, int(bot.stdout.readline())], open("seen", "w"))
{WON}"""
    bot = arena.Command(("sh", "-c", "sleep 600 & echo $!; wait"))
    play(arena.load("game", referee(source)).start(0), bot, TRUE)
    launcher, *pids = json.loads(Path("seen").read_text())
    assert not Path(launcher).parent.exists()
    while any(map(running, pids)):  # A kill takes a moment; the suite's timeout catches a miss.
        pass


def running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_temporary_folder_that_referees_would_split_is_refused(printing, monkeypatch, tmp_path):
    (tmp_path / "a b").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "a b"))
    with pytest.raises(RefereeError, match="Set TMPDIR"):
        play(printing({"ranks": [0, 1]}))


@pytest.mark.parametrize(
    ("output", "parameters", "scores"),
    [
        ({"ranks": [0, 1], "errors": [0, 0]}, "", [1, 0]),
        ({"ranks": [2, 1], "errors": []}, "", [0, 1]),
        ({"ranks": [0, 0], "errors": [None, "0"]}, "", [0.5, 0.5]),
        ({"scores": [3, 40]}, "", [0, 1]),
        ({"scores": [5, 5], "ranks": [1, 0]}, "", [0, 1]),
        ({"ranks": [2, 0, 1]}, "seats=3", [0, 1, 0.5]),
        ({"ranks": [0, 0, 2]}, "seats=3", [0.75, 0.75, 0]),
        ({"scores": [3, -4.5], "ranks": [0, 1]}, "points=true", [3, -4.5]),
        ({"scores": ["12"]}, "seats=1", [12]),
        ([{"ranks": [0, 1]}, {"ranks": [1, 0]}, {"ranks": [1, 0]}], "", [0, 1]),
        ([{"scores": [1, 2]}, {"scores": [3, 8]}], "points=true", [2, 5]),
        (
            '[WARN] {"broken\n{"ranks": [1, 0]}\nresult: {\n "ranks": [0, 1]\n}\n{"a": 1}',
            "",
            [1, 0],
        ),
        ('\ufeff{"ranks": [0, 1], "log": {"ranks": [1, 0]}}\r', "", [1, 0]),
    ],
)
def test_scores(printing, output, parameters, scores):
    episode = play(printing(output, parameters))
    assert (episode.end, episode.scores) == ("finished", scores)


def test_a_bot_that_goes_on_flooding_the_referees_stderr_holds_nothing_up(referee):
    source = f"subprocess.Popen(sys.argv[2], stdout=subprocess.PIPE).stdout.readline()\n{WON}"
    bot = arena.Command(("sh", "-c", "echo; exec yes >&2"))
    assert play(arena.load("game", referee(source)).start(0), bot, TRUE).scores == [1, 0]


def test_the_result_is_found_after_a_flood(referee):
    episode = arena.load("game", referee(f"print('noise\\n' * 3_000_000)\n{WON}")).start(0)
    assert play(episode).scores == [1, 0]


@pytest.mark.parametrize(
    ("output", "parameters", "seat", "scores"),
    [
        ({"ranks": [1, 0], "errors": [0, 1]}, "", [1], [1, 0]),
        ({"ranks": [0, 0], "errors": [True, True]}, "", [0, 1], [0, 0]),
        ({"ranks": [2, 0, 1], "errors": [0, 1, 0]}, "seats=3", [1], [0.5, 0, 1]),
        ({"ranks": [0, 1, 1], "errors": [0, 1, 1]}, "seats=3", [1, 2], [1, 0, 0]),
        ({"scores": [-1, 7], "errors": [1, 0]}, "points=true, score_range=[2, 9]", [0], [2, 7]),
    ],
)
def test_a_bot_with_an_error_is_at_fault_and_last(printing, output, parameters, seat, scores):
    episode = printing(output, parameters)
    with pytest.raises(arena.IllegalAction) as caught:
        play(episode)
    assert (caught.value.seat, episode.scores) == (seat, scores)


@pytest.mark.parametrize(
    ("output", "parameters", "message"),
    [
        ("", "", "It printed nothing"),
        ("{'ranks': [0, 1]}", "", "must print JSON"),
        ({"rank": [0, 1]}, "", 'It printed \'{"rank"'),
        ({"ranks": [0, 1, 2]}, "", "but seats=2"),
        ({"scores": {"0": 1, "1": 2}}, "", "one value for each seat"),
        ({"scores": [1, float("nan")]}, "", "finite numbers"),
        ({"ranks": [0, None]}, "", "finite numbers"),
        ({"ranks": [0, 1], "errors": [1]}, "", "`errors` is [1]"),
        ({"ranks": [0, 1]}, "points=true", "no `scores`"),
        ({"ranks": [0, 1], "depth": [1, 2]}, 'metrics=["dept"]', "its result has depth, ranks"),
        ({"ranks": [0, 1], "map": "big"}, 'metrics=["map"]', "must be a finite number"),
    ],
)
def test_nonsense_is_the_referees_fault(printing, output, parameters, message):
    with pytest.raises(RefereeError) as caught:
        play(printing(output, parameters))
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "extra",
    [
        {"turns": 80, "depth": [5, 7]},
        {"test_data": {"turns": "80", "map": "big"}, "player_data": [{"depth": "5"}, {"depth": 7}]},
        {
            "attributes": [
                {"name": "turns", "player": None, "turn": None, "value": "80"},
                {"name": "depth", "player": 1, "value": 7},
                {"name": "depth", "player": 0, "turn": 1, "value": "4"},
                {"name": "depth", "player": 0, "turn": 2, "value": "6"},
            ]
        },
    ],
)
def test_metrics(printing, extra):
    episode = play(printing({"ranks": [0, 1], **extra}, 'metrics=["turns", "depth"]'))
    assert episode.metrics() == {"turns": 80, "depth": [5, 7]}


def test_a_metric_may_be_absent_with_a_default_or_after_an_error(printing):
    output = {"ranks": [0, 1], "player_data": [{"depth": 5}, {}]}
    assert play(printing(output, 'metrics={"depth": -1}')).metrics() == {"depth": [5, -1]}
    episode = printing({**output, "errors": [0, "too slow"]}, 'metrics=["depth"]')
    with pytest.raises(arena.IllegalAction, match="too slow"):
        play(episode)
    assert episode.metrics() == {"depth": [5, 0]}


def test_text_is_never_run_as_a_command(printing):
    with pytest.raises(arena.IllegalAction, match=r"bot:\./program") as caught:
        play(printing({"ranks": [0, 1]}), TRUE, "true")
    assert caught.value.seat == 1


def test_a_seat_with_an_error_needs_no_score():
    [result] = results_in('{"scores": [3, null], "errors": [0, "TIMEOUT"]}', 2)
    assert (result.scores, result.errors) == ([3, 3], {1: "TIMEOUT"})
    with pytest.raises(arena.InputError, match="finite numbers"):
        results_in('{"scores": [null, 3], "errors": [0, "TIMEOUT"]}', 2)
