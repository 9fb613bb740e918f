"""The policy `uci`: a chess engine at the other end of two pipes. Compiled."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import ClassVar

import arena
from arena_chess.options import Option, Settings, Value, declared_in
from arena_chess.position import Position

MATE = 100_000  # in centipawns, less the moves to go

_MOST_LINES = 10_000  # before an answer that needs no search
_NOT_UNDERSTOOD = re.compile(r"(?:.*(?:unknown command|illegal move)\W*)?uci\W*", re.IGNORECASE)
_SCORE = re.compile(r"\sscore\s+(cp|mate)\s+([-+]?\d+)")
_SIDE_LINE = re.compile(r"\smultipv\s+(?!1\b)\d")


class Engine:
    game: ClassVar[str] = "chess"
    metered: ClassVar[bool] = True
    work_slack: ClassVar[int] = 512  # Stockfish finishes its first ply whatever the limit

    def __init__(
        self,
        command: arena.Command,
        options: Mapping[str, Value],
        nodes: int | None,
        depth: int | None,
        deterministic: bool,
    ) -> None:
        self._name, self._nodes, self._depth = command.argv[0], nodes, depth
        self.needs_budget = nodes is None and depth is None
        self._adjudicated = False
        self._program = command.start()
        try:
            settings = self._shake_hands(options)
        except BaseException:
            self.close()
            raise
        self.deterministic = deterministic and settings.deterministic
        self.warnings = list(settings.warnings())

    def reset(self, seat: arena.Seat) -> None:
        self._adjudicated = bool(getattr(seat.rules, "enabled", False))
        self._ask("ucinewgame\nisready", "readyok")

    def close(self) -> None:
        self._program.close()

    def act(self, position: Position, budget: arena.Budget) -> str | tuple[str, int | None]:
        """The best move; in an adjudicated game, with its evaluation for the side that plays it."""
        self._program.send(f"{position.uci}\ngo{self._limits(position, budget)}")
        receive: Callable[[], str] = self._program.receive
        counted = ""  # the latest line with nodes
        centipawns = None
        while not (line := receive()).startswith("bestmove"):
            if "string" in line:
                line = line.partition("string")[0]  # the rest is free text
            if "nodes" in line and line.startswith("info"):
                counted = line
            if self._adjudicated and (score := _centipawns(line)) is not None:
                centipawns = score
        nodes = counted.partition("nodes")[2].split(None, 1)
        if nodes and nodes[0].isdecimal():
            self._charge(int(nodes[0]), budget)
        move = f"{line} (none)".split()[1]
        return (move, centipawns) if self._adjudicated else move

    def _charge(self, nodes: int, budget: arena.Budget) -> None:
        budget.spend(nodes)
        # Arena knows only of --work, so the engine's own limit is watched here.
        if self._nodes is not None and nodes > 2 * self._nodes + 1000:
            raise ValueError(
                f"{self._name} searched {nodes:,} nodes, so it ignores nodes={self._nodes}"
            )

    def _limits(self, position: Position, budget: arena.Budget) -> str:
        nodes = budget.work
        if self._nodes is not None:
            nodes = min(self._nodes, nodes or self._nodes)
        limits = "" if nodes is None else f" nodes {nodes}"
        if self._depth is not None:
            limits += f" depth {self._depth}"
        if budget.time_ms is not None:
            limits += f" movetime {_milliseconds(budget.time_ms)}"
        if budget.clock_ms is not None:
            own, other = budget.clock_ms, budget.opponent_clock_ms or budget.clock_ms
            white, black = (own, other) if position.white_to_move else (other, own)
            limits += f" wtime {_milliseconds(white)} btime {_milliseconds(black)}"
            if increment := round(budget.increment_ms):
                limits += f" winc {increment} binc {increment}"
        return limits

    def _shake_hands(self, options: Mapping[str, Value]) -> Settings:
        try:
            settings = Settings(list(self._declared()), options)
        except EOFError as error:
            raise arena.InputError(f"{error} before `uciok`. Is it a UCI engine?") from None
        try:
            self._ask("\n".join([*settings.commands(), "isready"]), "readyok")
        except EOFError as error:
            raise arena.InputError(f"{error} while taking its options. Check them.") from None
        return settings

    def _declared(self) -> Iterator[Option]:
        return filter(None, map(declared_in, self._ask("uci", "uciok")))

    def _ask(self, commands: str, answer: str) -> list[str]:
        """The lines that come before the answer."""
        self._program.send(commands)
        lines: list[str] = []
        while (line := self._program.receive()) != answer:
            lines.append(line)
            if len(lines) > _MOST_LINES or (len(line) < 100 and _NOT_UNDERSTOOD.fullmatch(line)):
                raise arena.InputError(
                    f"{self._name} wrote {line[:100]!r} where `{answer}` was due. "
                    "Is it a UCI engine?"
                )
        return lines


def _milliseconds(time: float) -> int:
    """Engines take 0 for no limit."""
    return max(1, int(time))


def _centipawns(line: str) -> int | None:
    if not (score := _SCORE.search(line)) or _SIDE_LINE.search(line):
        return None
    value = int(score[2])
    if score[1] == "cp":
        return value
    return MATE - value if value > 0 else -MATE - value
