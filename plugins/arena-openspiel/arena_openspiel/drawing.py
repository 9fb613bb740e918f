"""How OpenSpiel's games look in replays. A drawing shows every card, and no policy sees one."""

import re
from typing import Any

import arena
from arena_openspiel import poker

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_CELLS = re.compile(r"[.#a-zA-Z]{3,20}")
# A text that is longer than any board is a log of the game, and only its end is news.
_LONGEST_BOARD, _END_OF_LOG = 60, 10
# The marks of each seat, in OpenSpiel's text of these games.
_MARKS = {
    **dict.fromkeys(("connect_four", "tic_tac_toe", "mnk", "phantom_ttt", "othello"), "xo"),
    **dict.fromkeys(("hex", "dark_hex", "lines_of_action", "ultimate_tic_tac_toe"), "xo"),
    **dict.fromkeys(("breakthrough", "gomoku"), "bw"),
    **dict.fromkeys(("pentago", "y", "havannah"), "O@"),
    "amazons": "XO",
    "clobber": "ox",
    "checkers": "o+",
    "nine_mens_morris": "WB",
}
_PAINTS = (("#c0392b", "#ffffff"), ("#f2c14e", "#222222"))


def _name(game: Any) -> str:
    return str(game.get_type().short_name)


def seat_names(game: Any) -> list[str]:
    return [f"Player {mark}" for mark in _MARKS.get(_name(game), "")]


def tiles(game: Any) -> dict[str, arena.Tile]:
    marks = zip(_MARKS.get(_name(game), ""), _PAINTS, seat_names(game), strict=False)
    return {mark: arena.Tile(mark, fill, ink, name=name) for mark, (fill, ink), name in marks}


def action_text(state: Any, seat: int, action: int) -> str:
    name, own = _name(state.get_game()), str(state.action_to_string(seat, action))
    if name in poker.GAMES:
        return poker.action_name(state, seat, action)
    if name == "connect_four":
        return f"column {action}"
    if cell := re.fullmatch(r"[xo]\((\d+),(\d+)\)", own):
        return f"row {cell[1]}, column {cell[2]}"
    return re.sub(r"^player=\d+ move=", "", own)


def drawing(state: Any) -> arena.Drawing:
    name = _name(state.get_game())
    if name in poker.GAMES:
        return arena.Drawing([], poker.table_text(state))
    lines = _COLOUR.sub("", str(state)).expandtabs().rstrip().splitlines()
    if name == "universal_poker":
        stakes = state.observation_tensor(0)[-state.num_players() :]
        lines = [it for it in lines if "Cards" in it or it.startswith("Spent")]
        lines.append(f"Pot: {sum(stakes):g}")
    if len(lines) > 1 and len(set(map(len, lines))) == 1 and all(map(_CELLS.fullmatch, lines)):
        first = int(name == "amazons")  # Only it counts cells from 1.
        rows, columns = ([str(first + n) for n in range(len(it))] for it in (lines, lines[0]))
        return arena.Drawing(lines, row_labels=rows, column_labels=columns)
    if len(lines) > _LONGEST_BOARD:
        lines = ["...", *lines[-_END_OF_LOG:]]
    return arena.Drawing([], "\n".join(lines) + "\n")
