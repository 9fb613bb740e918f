"""Opening books: every position is checked before play, and each is kept once."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import arena
from arena_chess.book_cache import cached_index
from arena_chess.book_index import Index, order_of
from arena_chess.openings import BadLine, Opening

_SMALL = 2**15  # bytes, which take less time to read than an index takes to make
# By content and not by suffix, because a fingerprint knows nothing of a file's name.
_PGN_START = re.compile(r"(?:\s*[#%;][^\n]*\n)*\s*(?:[\[{]|\d+ *\.|\d+\s+[A-Za-z]\S)")


def read_book(path: Path, plies: int | None, chess960: bool) -> Index | list[Opening]:
    """A book's distinct openings.

    They come in the order of their hashes, so consecutive seeds sample a sorted book evenly, and
    the order of the file's lines does not matter.
    """
    if not path.is_file():
        raise arena.InputError(f"{path} is not a file. Give an EPD, FEN or PGN file as the book.")
    if path.stat().st_size <= _SMALL and len(text := _text(path)) <= _SMALL:
        return _in_order(_openings(path, text, plies, chess960))
    settings = f"{'chess960' if chess960 else 'standard'}-{'all' if plies is None else plies}"
    return cached_index(path, settings, lambda: _openings(path, _text(path), plies, chess960))


def _text(path: Path) -> str:
    # The readers are imported late, because a process that finds an index needs none of them.
    from arena_chess.unpacking import text_of

    return text_of(path)


def _openings(path: Path, text: str, plies: int | None, chess960: bool) -> Iterator[Opening]:
    if plies is not None and not _PGN_START.match(text):
        raise arena.InputError(f"{path} is not a PGN book, so plies has no effect. Leave it out.")
    try:
        openings = _parsed(text, plies, chess960)
        if (first := next(openings, None)) is None:
            raise arena.InputError(f"{path} holds no openings. Give an EPD, FEN or PGN file.")
        yield first
        yield from openings
    except BadLine as error:
        raise arena.InputError(f"{path}, line {error.line}: {error}") from None


def _parsed(text: str, plies: int | None, chess960: bool) -> Iterator[Opening]:
    from arena_chess.epd_book import epd_openings
    from arena_chess.pgn_book import pgn_openings

    if _PGN_START.match(text):
        return pgn_openings(text, plies, chess960)
    if len(text) <= _SMALL:
        return epd_openings(text, chess960)
    from arena_chess.epd_bulk import bulk_openings

    return bulk_openings(text, chess960)


def _in_order(openings: Iterable[Opening]) -> list[Opening]:
    """Of equal positions, the one with the least FEN is kept, as in an index."""
    least = {opening[0]: opening for opening in sorted(openings, reverse=True)}
    return sorted(least.values(), key=lambda opening: order_of(opening[0]))
