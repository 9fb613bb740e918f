"""Compressed books, and the index of a large one."""

import fcntl
import gzip
import hashlib
import io
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path
from random import Random

import chess
import pytest
from arena_chess.epd_book import epd_openings
from arena_chess.epd_bulk import bulk_openings
from arena_chess.openings import BadLine
from arena_chess.unpacking import zstd

import arena

LOAD = "import arena; print(arena.load('game', 'chess(book=\"book\")').start(7).opening)"


def wander(count, chess960=False):
    """Lines from random games: with checks, promotions, en passant, and some repeats."""
    random, lines = Random(count), []
    while len(lines) < count:
        board = chess.Board.from_chess960_pos(random.randrange(960)) if chess960 else chess.Board()
        while not board.is_game_over(claim_draw=False) and board.ply() < 90:
            fen = board.fen(en_passant="fen", shredder=chess960 and random.random() < 0.5)
            *fields, halfmoves, number = fen.split()
            rests = ["", f" {halfmoves} {number}", f" hmvc 3; fmvn {number};", ' c0 "x"; fmvn 4;']
            lines.append(" ".join(fields) + random.choice([*rests, " id x;", " 0 0", " "]))
            board.push(random.choice(list(board.legal_moves)))
    return lines[:count]


@pytest.fixture(scope="module")
def text():
    return "# a comment\n\n" + "\n".join(wander(2500))


def openings(spec):
    game = arena.load("game", spec)
    return [(game.opening_id(seed), game.start(seed).opening) for seed in range(game.openings)]


def indexes():
    return list(Path("cache").rglob("*.index"))


def zipped(**files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        zstd.compress,
        lambda data: zstd.compress(data[:9]) + zstd.compress(data[9:]),
        lambda data: zipped(book=data),
        lambda data: zipped(**{"a/b.PGN": data, "LICENSE": "x", "__MACOSX/a/._b.PGN": "\0"}),
    ],
    ids=["gzip", "zstd", "two frames", "zip", "zip with more"],
)
def test_a_compressed_book_has_the_same_openings(book, pack):
    data = "1. e4 {é} e5 *\r\n1. d4 *\r\n".encode("utf-16")
    assert openings(book(pack(data))) == openings(book(data))
    with pytest.raises(arena.InputError, match="Cannot unpack"):
        openings(book(pack(data)[:-8]))


def test_an_archive_of_two_books_is_refused(book):
    with pytest.raises(arena.InputError, match=r"holds 'a\.epd', 'b\.pgn'"):
        openings(book(zipped(**{"a.epd": "", "b.pgn": ""})))


def outcome(reader, text, chess960):
    try:
        return list(reader(text, chess960))
    except BadLine as error:
        return error.line, str(error)


@pytest.mark.parametrize("chess960", [False, True])
def test_reading_in_bulk_is_reading_line_by_line(chess960):
    """Also for lines with a character changed, about half of which are then bad."""
    lines, random = wander(2000, chess960), Random(0)
    good, bad = list(lines), []
    for line in lines * 2:
        at = random.randrange(len(line))
        line = line[:at] + random.choice([*"PNBRQKpnbrqk1112/wb- e36", ""]) + line[at + 1 :]
        (good if isinstance(outcome(epd_openings, line, chess960), list) else bad).append(line)
    text = "\n".join(good)
    assert list(bulk_openings(text, chess960)) == list(epd_openings(text, chess960))
    assert len(bad) > 1000
    for line in bad[::5]:
        assert outcome(bulk_openings, line, chess960) == outcome(epd_openings, line, chess960)


@pytest.mark.parametrize(
    "line",
    [
        "7k/5K1p/7P/8/8/8/8/8 b - -",
        "k7/p1K5/8/8/8/8/8/8 b - - 100 80",
        "kb5R/p7/P7/8/8/8/8/K7 b - -",
        "k7/1pK5/1P6/8/8/8/8/R6B b - -",
        "k7/1p6/1K6/8/8/8/7B/7B b - -",
        "k7/1pK5/8/1N6/8/8/8/7B b - -",
    ],
)
def test_a_finished_game_is_not_vouched_for(line):
    assert outcome(bulk_openings, line, False)[0] == 1


def test_an_index_keeps_the_order_and_the_least_counters(book, text):
    least = {}
    for position, fen, _ in epd_openings(text, False):
        least[position] = min(fen, least.get(position, fen))
    order = sorted(least, key=lambda it: hashlib.blake2b(it.encode(), digest_size=16).digest())
    assert len(order) < 2480
    assert openings(book(text)) == [(position, least[position]) for position in order]


def test_a_book_is_indexed_once_by_its_content(book, text, capfd):
    first = openings(book(text))
    assert "Indexing the book book" in capfd.readouterr().err
    assert openings(book(text, name="copy")) == first
    assert "Index" not in capfd.readouterr().err
    assert len(openings(book(text.rpartition("\n")[0]))) == len(first) - 1
    assert len(indexes()) == 2


def test_plies_has_an_index_of_its_own(book):
    text = "1. e4 e5 *\n1. e4 c5 *\n" * 2000
    assert [len(openings(book(text, each))) for each in ("", ", plies=1", "")] == [2, 1, 2]


def test_a_bad_line_is_reported_every_time(book, text):
    lines = text.split("\n") * 8  # more than one chunk
    lines[19_000] = lines[19_000].replace("k", "n", 1)
    for _ in range(2):
        with pytest.raises(arena.InputError, match=r"book, line 19001: .*king"):
            openings(book("\n".join(lines)))
    assert [path.suffix for path in Path("cache").rglob("*.*")] == [".lock"]


@pytest.mark.parametrize("size", [0, 100, -1])
def test_an_index_that_was_cut_short_is_made_again(book, text, size):
    first, [index] = openings(book(text)), indexes()
    index.write_bytes(index.read_bytes()[:size])
    assert openings(book(text)) == first


def test_a_cache_that_cannot_be_written_is_done_without(book, text, capfd):
    Path("cache").write_text("a file")
    assert len(openings(book(text))) > 2000
    assert "XDG_CACHE_HOME" in capfd.readouterr().err


def loader():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", LOAD], text=True, **pipes)


@pytest.mark.slow
def test_of_several_processes_one_indexes_and_the_others_wait(book, text):
    expected, [index] = openings(book(text))[7][1], indexes()
    index.unlink()
    with index.with_suffix(".lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        processes = [loader() for _ in range(3)]
        assert all("Waiting" in process.stderr.readline() for process in processes)
    outputs, errors = zip(*(process.communicate() for process in processes), strict=True)
    assert set(outputs) == {f"{expected}\n"}
    assert "".join(errors).count("Indexed") == 1


@pytest.mark.slow
def test_a_kill_while_indexing_leaves_nothing_to_be_trusted(book, text):
    book(f"{text}\n" * 40)
    with loader() as process:
        assert "Indexing" in process.stderr.readline()
        os.kill(process.pid, signal.SIGKILL)
    assert not indexes()
    assert loader().communicate()[0].strip() == openings(book(text))[7][1]
    assert not list(Path("cache").rglob("*.draft"))


def test_the_index_is_no_input_of_a_run(book, text, match):
    match("random", game=book(text))
    [index] = indexes()
    index.unlink()
    assert match("random", game=book(text), seeds=range(3)).reused_games > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "count", "digest"),
    [
        ("UHO_4060_v2.epd", 241_670, "bb4c830d13de38e8"),
        ("8moves_v3.pgn", 34_700, "2c5a10d576694eb1"),
    ],
)
def test_seeds_pick_what_they_did_in_the_first_release(shared, name, count, digest):
    found = openings(f'chess(book="{shared}/chess/{name}.zip")')
    text = "".join(fen + position for position, fen in found)
    assert (len(found), hashlib.sha256(text.encode()).hexdigest()[:16]) == (count, digest)


def test_a_damaged_index_is_noticed_and_made_again(book, text):
    first, [index] = openings(book(text)), indexes()
    first = list(first)
    index.write_bytes(index.read_bytes().replace(b"rnbq", b"rnbb"))
    with pytest.raises(arena.InputError, match="damaged"):
        list(openings(book(text)))
    assert list(openings(book(text))) == first
