"""D7P, the line protocol of keshavsaharia/drop7-bench, from both ends."""

import re
from collections.abc import Iterable, Iterator, Sequence

import arena
from arena.drop7.lowlevel import engine
from arena.drop7.position import Position, pack, unpack
from arena.drop7.rules import Rules, legal_column

_FIELDS = ("board", "next", "rise")


def position_line(position: Position) -> str:
    return f"position board {position.board} next {position.next} rise {position.rise}"


def parse_position(words: Sequence[str]) -> Position:
    """From the words after `position`. Raises InputError."""
    if words and words[0] == "startpos":
        words = ["board", pack(engine.opening(), 1, 1).board, *words[1:]]
    fields = dict(zip(words[::2], words[1::2], strict=False))
    if len(words) != 2 * len(_FIELDS) or set(fields) != set(_FIELDS):
        raise arena.InputError(
            "a position is `startpos` or `board <49 digits>`, with `next <1-7>` and `rise <1-5>`"
        )
    disc, rise = _number(fields["next"]), _number(fields["rise"])
    return Position(fields["board"], disc, rise)  # type: ignore[arg-type]


def _number(word: str) -> int | str:
    """Anything but a plain number stays text, for an error to quote."""
    return int(word) if re.fullmatch("-?[0-9]{1,9}", word) else word


def replies(policy: arena.Policy, name: str, lines: Iterable[str]) -> Iterator[str]:
    """A policy's answers to a harness, each as soon as it is due."""
    position = None
    for line in lines:
        match line.removeprefix("\ufeff").split():
            case ["d7p", *_]:
                yield f"id name {' '.join(name.split())}"
                yield "id family arena"
                yield "id public-information true"
                yield "d7pok"
            case ["isready", *_]:
                yield "readyok"
            case ["position", *words]:
                try:
                    position = parse_position(words)
                except arena.InputError as error:
                    yield f"info error {error}"
            case ["go", *_] if position is None:
                yield "info error go needs a position first"
            case ["go", *_] if position is not None:
                yield from _best_move(policy, position)
            case ["quit", *_]:
                return
            case [word, *_]:
                yield f"info unknown command {word}"


def _best_move(policy: arena.Policy, position: Position) -> list[str]:
    if not position.legal:
        return ["bestmove none"]
    # D7P has no games, and wants one column for one position: so each is a game of its own.
    if reset := getattr(policy, "reset", None):
        reset(arena.Seat(stream=hash(position), rules=Rules()))
    action = policy.act(position, arena.Budget())
    try:
        return [f"bestmove {legal_column(unpack(position)[0], action)}"]
    except arena.IllegalAction as error:
        fault = " ".join(str(error).split())
        return [f"info error the policy chose an illegal action: {fault}", "bestmove none"]


class D7P:
    game = "drop7"
    metered = False

    def __init__(self, command: arena.Command) -> None:
        self.reads_hidden = False
        self._program = command.start()
        try:
            self._greet()
        except (EOFError, ValueError) as error:
            self.close()
            raise ValueError(f"{error}, before it had answered D7P's `d7p` and `isready`") from None

    def _greet(self) -> None:
        self._program.send("d7p")
        while (words := self._program.receive().removeprefix("\ufeff").split()) != ["d7pok"]:
            if [word.lower() for word in words] == ["id", "public-information", "false"]:
                self.reads_hidden = True
        self._program.send("isready")
        while self._program.receive() != "readyok":
            pass

    def act(self, observation: Position, budget: arena.Budget) -> int | str:
        """The program's column. Any other answer is passed on as text, for the game to refuse."""
        self._program.send(f"{position_line(observation)}\ngo")
        while (words := self._program.receive().split())[:1] != ["bestmove"]:
            pass
        return _number(words[1] if words[1:] else "")

    def close(self) -> None:
        self._program.close()


@arena.revision(1)
def d7p(command: arena.Command) -> D7P:
    """Drop7: a program in any language that speaks D7P on its standard input and output.

    command: the program and its arguments.
    """
    return D7P(command)
