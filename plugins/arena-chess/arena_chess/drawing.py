"""The board in replays. A tile belongs to a character, so each piece has one per square colour."""

import arena

COLOURS = ("White", "Black")
_LIGHT = ".PNBRQKpnbrqk"
_DARK = ":♙♘♗♖♕♔♟♞♝♜♛♚"
_INK = "#111111"
_ON_DARK = dict(zip(_LIGHT, _DARK, strict=True))


def _tiles(characters: str, fill: str) -> dict[str, arena.Tile]:
    """As in a printed diagram: one ink, and hollow pieces for White, so it needs no colour."""
    tiles = {
        character: arena.Tile(figure, fill, _INK, "square")
        for character, figure in zip(characters, _DARK, strict=True)
    }
    # The dot is invisible in colour, and marks the square without it.
    return tiles | {characters[0]: arena.Tile("·", fill, fill, "square")}


TILES = _tiles(_LIGHT, "#f2e4c9") | _tiles(_DARK, "#c9a47a")


def drawing_of(squares: str, caption: str) -> arena.Drawing:
    cells = "".join(
        letter if sum(divmod(square, 8)) % 2 else _ON_DARK[letter]
        for square, letter in enumerate(squares)
    )
    rows = [cells[first : first + 8] for first in range(56, -1, -8)]
    return arena.Drawing(rows, caption, row_labels="87654321", column_labels="abcdefgh")
