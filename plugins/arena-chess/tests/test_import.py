"""Games that were played elsewhere."""

import gzip
import json
from pathlib import Path

import pytest
from arena_chess.adjudication import Rules
from arena_chess.pgn_import import ImportedChess

import arena


def pgn(white, black, result="1-0", moves="1. e4 {book} e5", **tags):
    tags = {"White": white, "Black": black, "Result": result, **tags}
    header = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
    return f"{header}\n{moves} {result}\n\n"


def read(*games):
    Path("games.pgn").write_text("".join(games))
    return list(ImportedChess(Rules(), None, Path("games.pgn")).games())


def test_a_match_of_fastchess_gives_its_published_figures(cli, shared):
    done = cli("chess", "import", shared / "chess/fastchess-match.pgn", "--json")
    result = json.loads(done.stdout)
    assert result["pentanomial"] == [2, 0, 7, 6, 15]
    assert result["evidence"] == "exploratory"
    assert [result["elo"][key] for key in ("elo", "nelo")] == pytest.approx(
        [206.65, 227.32], abs=0.03
    )
    assert 105.97 < result["elo"]["elo95"] < 120  # Its interval allows for no unseen result.
    rows = list(arena.export())
    scores = [seat["score"] for row in rows for seat in row["seats"] if seat["policy"] == "nnue"]
    assert [scores.count(each) for each in (1, 0, 0.5)] == [43, 11, 6]
    assert rows[0]["notes"][0] == {"cp": 49, "depth": 3, "seconds": 0.003, "work": 200}
    assert arena.verify().passed


@pytest.mark.slow
def test_what_arena_writes_it_reads_back(cli, match, pair, book):
    new, old = pair("--score 'mate 3'", "--score 'cp -650'")
    game = book("1. e4 *\n1. d4 d5 *", ", resign_score=500")
    match(f"new={new}", f"old={old}", game=game, max_moves=20, work=20)
    Path("games.gz").write_bytes(gzip.compress(cli("chess", "pgn").stdout.encode()))
    assert cli("chess", "import", "games.gz", "--db", "other.db").returncode == 0

    def summary(row):
        moves = [action if isinstance(action, str) else action[0] for action in row["actions"]]
        notes = [{**each, "seconds": 0} for each in row["notes"]]
        return row["opening"], row["policy"], row["score"], row["end"], moves, notes

    assert sorted(map(summary, arena.export(db="other.db"))) == sorted(map(summary, arena.export()))
    assert cli("chess", "pgn", "--db", "other.db").stdout.count("{book}") == 6


def test_pairs_are_found_by_opening_and_round_in_any_order():
    games = read(
        pgn("a", "b", "0-1", Round=10),
        pgn("b", "a", "1-0", Round=2),
        pgn("b", "a", "1/2-1/2", "1. d4 {book} d5", Round=3),
        pgn("b", "a", "0-1", Round=10),
        pgn("a", "b", "1-0", Round=2),
        pgn("a", "b", "1/2-1/2", "1. d4 {book} d5", Round=3),
    )
    assert [(game["seed"], game["scores"][0]) for game in games] == [
        *[(0, 1), (0, 1)],
        *[(1, 0.5), (1, 0.5)],
        *[(2, 0), (2, 0)],
    ]
    assert games[0]["actions"] == ["e7e5"]


def test_three_names_make_a_tournament_and_odd_games_are_counted(cli):
    games = [pgn(one, other) for one in "abc" for other in "abc" if one != other]
    games += [pgn("a", "b", "*"), pgn("b", "a"), pgn("c", "a", moves="1. d4 {book} d5")]
    Path("games.pgn").write_text("".join(games))
    done = cli("chess", "import", "games.pgn")
    assert "1 game with no result" in done.stderr and "2 games with no partner" in done.stderr
    assert (arena.runs().runs[0].kind, len(list(arena.export()))) == ("tournament", 6)


@pytest.mark.parametrize(
    ("game", "end"),
    [
        (pgn("a", "b", "0-1", "1. f3 e5 2. g4 Qh4#"), "checkmate"),
        (pgn("a", "b", "1/2-1/2", "Nf3 Nf6 Ng1 Ng8 " * 2), "repetition"),
        (pgn("a", "b", "1-0", "Nf3 Nf6 Ng1 Ng8 " * 3 + "e4"), "resignation"),
        (pgn("a", "b", "1-0", "1. e4", Termination="time forfeit"), "time"),
        (pgn("a", "b", "1-0", "1. e4 e8e1", Termination="illegal move"), "forfeit"),
    ],
)
def test_the_ending_is_named_as_arena_names_it(game, end):
    assert read(game, pgn("b", "a", moves="1. e4"))[0]["end"] == end


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no games"),
        (pgn("a", "b"), "no pair of finished games"),
        (pgn("a", "a"), "line 1: .* two different names"),
        (pgn("a", "b") + pgn("b", "a", moves="1. e4 {book} e4"), "line 11: 'e4' is not one legal"),
        (pgn("a", "b").replace(" 1-0", " 0-1"), "line 1: .* differ"),
        (pgn("a", "b", Variant="Atomic"), "line 4: .*'Atomic'"),
        (pgn("a", "b", moves="f3 e5 g4 Qh4#") + pgn("b", "a", moves="e4"), "line 1: .* its mate"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(text, message):
    with pytest.raises(arena.InputError, match=message):
        read(text)


def test_times_are_read_in_each_usual_form_and_one_that_is_missing_is_not_zero(cli):
    moves = "1. e4 {book} e5 {book} 2. Nf3 {+0.10/5 1500ms} Nc6 3. Bc4 {[%emt 0:01:02.5]} Nf6"
    moves += " 4. d3 {0.000500s} Bc5 {cap}"
    read(*(pgn(*names, "1/2-1/2", moves) for names in ("ab", "ba")))
    cli("chess", "import", "games.pgn")
    row = next(arena.export())
    assert [it and it["seconds"] for it in row["notes"][::2]] == [1.5, 62.5, 0.0005]
    assert (row["seconds"], row["end"]) == (64.0005, "cap")
    assert '[TimeControl "?"]' in (again := cli("chess", "pgn").stdout) and "0.000500s" in again
    read(*(pgn(*names, moves="1. e4 {book} e5 2. d4") for names in ("ab", "ba")))
    report = cli("chess", "import", "games.pgn").stdout
    assert [it.split()[-1] for it in report.splitlines() if "unmetered" in it] == ["-", "-"]
