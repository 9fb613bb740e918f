"""Opening books: every position is checked before play, and each is kept once."""

import re
from hashlib import blake2b
from pathlib import Path

import arena
from arena_chess.epd_book import epd_openings
from arena_chess.openings import BadOpening
from arena_chess.pgn_book import pgn_openings

# By content and not by suffix, because a fingerprint knows nothing of a file's name.
_PGN_START = re.compile(r"(?:\s*[#%;][^\n]*\n)*\s*(?:[\[{]|\d+ *\.)")


def read_book(path: Path, plies: int | None) -> list[tuple[str, str]]:
    """A book's distinct positions, each with its FEN, which adds the move counters.

    They come in the order of their hashes, so consecutive seeds sample a sorted book evenly, and
    the order of the file's lines does not matter.
    """
    text = arena.read_text(path)
    is_pgn = _PGN_START.match(text)
    if plies is not None and not is_pgn:
        raise arena.InputError(f"{path} is not a PGN book, so plies has no effect. Leave it out.")
    fens: dict[str, str] = {}
    try:
        for position, fen in pgn_openings(text, plies) if is_pgn else epd_openings(text):
            fens[position] = min(fen, fens.get(position, fen))
    except BadOpening as error:
        raise arena.InputError(f"{path}, line {error.line}: {error}") from None
    if not fens:
        raise arena.InputError(f"{path} holds no openings. Give an EPD, FEN or PGN file.")
    return sorted(fens.items(), key=lambda each: blake2b(each[0].encode(), digest_size=16).digest())
