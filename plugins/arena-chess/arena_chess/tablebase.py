"""Syzygy tables, which end a game as soon as its result is known."""

import os
from pathlib import Path

import chess
import chess.syzygy

import arena

PATH_VARIABLE = "SYZYGY_PATH"
_MAGIC = chess.Board.tbw_magic
_WIN = 2  # 1 is a win that the fifty-move rule would spoil


class Tablebase:
    """Only the tables of results (`.rtbw`) are read."""

    def __init__(self, folder: Path | None, pieces: int | None) -> None:
        """Without a folder, no file is in the fingerprint. So every table must then be there."""
        files = _tables_in([folder] if folder else _folders_in_environment())
        self.pieces = pieces or max(map(len, files)) - 1
        files = {name: path for name, path in files.items() if len(name) - 1 <= self.pieces}
        needed = chess.syzygy.tablenames(piece_count=pieces) if pieces else ()
        if missing := sorted({*needed, *chess.syzygy.all_dependencies(files)} - files.keys()):
            raise arena.InputError(
                f"The Syzygy tables of up to {self.pieces} pieces lack {missing[0]}.rtbw"
                f"{f' and {len(missing) - 1} more' if missing[1:] else ''}. "
                "Add what is missing, or lower syzygy_pieces."
            )
        self._tables = chess.syzygy.Tablebase()
        for path in files.values():
            _check(path, read=folder is not None)
            self._tables.add_file(str(path))

    def score(self, board: chess.Board) -> float | None:
        """White's, just after a capture or a pawn's move. None if the tables do not tell."""
        if (result := self._tables.get_wdl(board)) is None:
            return None
        return 0.5 if abs(result) < _WIN else float((result > 0) == board.turn)

    def close(self) -> None:
        self._tables.close()


def _folders_in_environment() -> list[Path]:
    if not (listed := os.environ.get(PATH_VARIABLE)):
        raise arena.InputError(
            f'syzygy_pieces needs tables. Give syzygy="FOLDER", or set {PATH_VARIABLE}.'
        )
    return [Path(each) for each in listed.split(os.pathsep) if each]


def _tables_in(folders: list[Path]) -> dict[str, Path]:
    paths = (path for folder in folders for path in sorted(folder.rglob("*.rtbw")))
    if files := {path.stem: path for path in paths if chess.syzygy.is_tablename(path.stem)}:
        return files
    raise arena.InputError(
        f"No Syzygy tables, such as KQvK.rtbw, are in {' or '.join(map(str, folders))}. "
        "Name their folder."
    )


def _check(path: Path, read: bool) -> None:
    """Arena hashes each unlisted file that a game opens, so those are judged by their size."""
    whole = path.stat().st_size % 64 == 16
    if whole and read:
        with path.open("rb") as file:
            whole = file.read(4) == _MAGIC
    if not whole:
        raise arena.InputError(f"{path} is not a whole Syzygy table. Fetch it again.")
