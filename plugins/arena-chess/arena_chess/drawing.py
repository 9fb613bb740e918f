"""The board in replays. A tile belongs to a character, so each piece has one per square colour."""

import chess

import arena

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


def drawing_of(board: chess.Board) -> arena.Drawing:
    rows = [
        "".join(
            _ON_DARK[letter] if (rank + file) % 2 else letter
            for file, letter in enumerate(row.split())
        )
        for rank, row in enumerate(str(board).splitlines())
    ]
    return arena.Drawing(rows, _caption(board))


def _caption(board: chess.Board) -> str:
    if not board.move_stack:
        return f"{'White' if board.turn else 'Black'} to move"
    before = board.copy(stack=1)
    move = before.pop()
    return f"{before.fullmove_number}{'.' if before.turn else '...'} {before.san(move)}"
