import gzip

import chess
import pytest

import arena

E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq"
PASSANT = "rnbqkbnr/1pp1pppp/p7/3pP3/8/8/PPPP1PPP/RNBQKBNR w KQkq d6"
EPD = f'# two openings\n{E4} - 0 1\n\n{PASSANT} id "hmvc 9; é";\n'
PGN = """\
[Event "A \\"quoted\\" name [1]"]
[Result "*"]

1. e4! {a comment
[Event "not a tag"] (} 1... c5 $1 (1... e5 2. Nf3 (2. f4)) 2.Nf3 ; the rest
d6 *

[Event "From a position"]
[FEN "r3k2r/8/8/8/8/8/8/R3K2R b KQkq - 3 20"]

20... O-O 21. 0-0-0 1/2-1/2
1. d4 d5
1. c4 1. ... e5
"""


def openings(spec):
    game = arena.load("game", spec)
    return [game.start(seed).opening for seed in range(game.openings)]


def fen_after(moves):
    board = chess.Board()
    for san in moves.split():
        board.push_san(san)
    return board.fen(en_passant="fen")


def test_a_pgn_book_gives_the_end_of_each_main_line(book):
    assert set(openings(book(PGN))) == {
        *map(fen_after, ["e4 c5 Nf3 d6", "d4 d5", "c4 e5"]),
        "r4rk1/8/8/8/8/8/8/2KR3R b - - 5 21",
    }


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("1 e4 e5 2 Nf3\n1 d4 d5", ["e4 e5 Nf3", "d4 d5"]),
        ('[Event "?"]\n1 e4 1... e5 2Nf3 1-0', ["e4 e5 Nf3"]),
        ("0. e4 e5 1. Nf3 Nc6\n0. d4 d5 1. c4\n1. c4", ["e4 e5 Nf3 Nc6", "d4 d5 c4", "c4"]),
        (f'[FEN "{E4} - 0 0"]\n0... e5 1. Nf3 *', ["e4 e5 Nf3"]),
        (f'[FEN "{E4} - 0 1"]\n1... e5 1. Nf3 *', ["e4 e5 Nf3"]),
    ],
)
def test_move_numbers_neither_split_nor_join_games(book, text, lines):
    found = sorted(fen.split()[0] for fen in openings(book(text)))
    assert found == sorted(fen_after(line).split()[0] for line in lines)


def test_plies_cuts_pgn_games_short(book):
    text = "1. e4 e5 2. Nf3 *\n1. e4 e5 2. f4 *\n1. e4 *\n1. e4 c5 2. c3 *"
    assert set(openings(book(text, ", plies=2"))) == {*map(fen_after, ["e4", "e4 e5", "e4 c5"])}
    with pytest.raises(arena.InputError, match="not a PGN book"):
        openings(book(EPD, ", plies=2"))


@pytest.mark.parametrize("text", [EPD, PGN], ids=["epd", "pgn"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_line_ends_and_byte_order_marks_give_the_same_openings(book, text, encoding):
    assert openings(book(text.replace("\n", "\r\n").encode(encoding))) == openings(book(text))


@pytest.mark.parametrize(
    ("rest", "counters"),
    [("", "0 1"), (" 0 3", "0 3"), (" hmvc 4; fmvn 17;", "4 17"), (' c0 "fmvn 5";', "0 1")],
)
def test_every_field_is_kept(book, rest, counters):
    episode = arena.load("game", book(PASSANT + rest)).start(5)
    assert episode.opening == f"{PASSANT} {counters}"
    assert episode.play("e5d6") == "e5d6"


def test_a_position_counts_once_however_it_is_written(book):
    assert len(openings(book(f"{E4} -\n{E4} e3 0 1\n{E4} - 4 9"))) == 1
    assert len(openings(book(f"{PASSANT}\n{PASSANT[:-2]}-"))) == 2
    assert len(openings(book("1. Nf3 d5 2. d4 *\n1. d4 d5 2. Nf3 *"))) == 1


def test_the_ledger_goes_by_the_positions_and_not_by_the_file(book, tmp_path):
    def play(text, cohort):
        options = {"cohort": cohort, "max_moves": 2, "workers": 1, "db": tmp_path / "ledger.db"}
        arena.match("random", "random", game=book(text), **options)
        return {row["opening"] for row in arena.export(db=options["db"])}

    seen = play(f"{E4} -\n{PASSANT}", "probe:2")
    longer = "1. e4 a6 2. e5 d5 *\n1. e4 *\n1. d4 *"
    with pytest.raises(arena.InputError, match="only 1 unspent"):
        play(longer, "validation:3")
    assert (len(seen), play(longer, "validation:1")) == (2, {fen_after("d4")})


def test_consecutive_seeds_sample_a_sorted_book_evenly(book):
    board, fens = chess.Board(), []
    for first in list(board.legal_moves):
        board.push(first)
        for second in list(board.legal_moves):
            board.push(second)
            fens.append(board.fen())
            board.pop()
        board.pop()
    game = arena.load("game", book("\n".join(fens)))
    lines = [fens.index(game.start(0x4D700000 + index).opening) for index in range(64)]
    assert len(set(lines)) == 64
    assert {line // 50 for line in lines} == set(range(8))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (gzip.compress(EPD.encode(), mtime=0)[:-9], "Cannot unpack .*book"),
        (gzip.compress(b"\0\1\2", mtime=0), "book, line 1"),
        (gzip.compress(f"{EPD}oops".encode(), mtime=0), "book, line 5"),
        ("", "book holds no openings"),
        ("# nothing\n", "book holds no openings"),
        (f"{EPD}{E4}", "book, line 5: .* en passant square"),
        (f"{EPD}{E4} - -1 1", "line 5: .* is not a FEN"),
        (f"{EPD}{E4} - hmvc x;", "line 5: .* not a whole number"),
        (f"{EPD}{E4} - {E4} -", "line 5: .* is not a FEN"),
        (f"{EPD}{E4.replace('4P3', '4P4')} -", "line 5: .* 8 ranks of 8"),
        (f"{EPD}{E4.replace('4P3', '4P21')} -", "line 5: .* 8 ranks of 8"),
        (f"{EPD}{E4.replace('KQkq', 'HAha')} -", "line 5: .*Chess960"),
        (f"{EPD}{E4} d3", "line 5: .*invalid ep square"),
        ("4k3/8/8/8/8/8/P7/4K3 w K -", "line 1: .*castling rights"),
        ("4k3/8/8/8/8/8/4R3/4K3 w - -", "line 1: .*opposite check"),
        ("8/8/8/8/8/8/4R3/4K3 w - -", "line 1: .* king"),
        ("4k3/8/8/8/8/8/8/4K3 w - -", "line 1: .*already over"),
        ("1. f3 e5\n2. g4 Qh4# 0-1", "line 2: .*already over"),
        (f"{PGN}1. e4 e5\n2. Nf9 *", "line 15: 'Nf9' is not one legal move"),
        ("1. e4 --", "line 1: '--' is not one legal move"),
        ("1. e4 {e5\n2. d4", "line 1: a tag or comment is malformed"),
        ("1. e4 (1. d4\n1. c4", "line 1: a variation is never closed"),
        ("1. e4\n) e5", "line 2: .* closes no variation"),
        ('1. e4 *\n[Event "empty"]\n*', "line 2: .*neither moves nor a FEN"),
        ('[Event "?"]\n[FEN ""]\n1. e4 *', "line 2: .* is not a FEN"),
        ('[Variant "Atomic"]\n1. e4 *', "line 1: .*'Atomic'"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_a_bad_book_is_refused_with_file_and_line(book, text, message):
    with pytest.raises(arena.InputError, match=message):
        arena.load("game", book(text))


def test_a_bad_book_stops_a_match_before_play(book, match):
    with pytest.raises(arena.InputError, match="line 5"):
        match("random", game=book(f"{EPD}oops"))
