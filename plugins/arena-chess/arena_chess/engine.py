"""The policy `uci`: a chess engine at the other end of two pipes. Compiled."""

import re
import sys
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Final

import arena
from arena_chess.options import Option, Settings, Value, declared_in
from arena_chess.position import Position
from arena_chess.report import (
    best_move_in,
    centipawns_of,
    is_misspelt,
    move_of,
    notes_of,
    number_after,
)

_MOST_LINES: Final = 10_000  # before an answer that needs no search; and kept of one search
_MOST_STRAYS: Final = 5
# Far more than any engine searches between two looks at its limit.
_RUNAWAY_FACTOR: Final = 4
_RUNAWAY_NODES: Final = 100_000
_COMPLAINT: Final = re.compile(r"error|unknown|invalid|no such|fail|cannot|could not", re.I)
_NOT_UNDERSTOOD: Final = re.compile(
    r"(?:.*(?:unknown command|(?:illegal|invalid) move)\W*)?uci\W*", re.IGNORECASE
)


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
        self._adjudicated = self._chess960 = False
        self._strays: set[str] = set()
        self._program = command.start()
        try:
            settings = self._shake_hands(options)
        except BaseException:
            self.close()
            raise
        self.deterministic = deterministic and settings.deterministic
        self.warnings = list(settings.warnings())
        self.threads = settings.threads
        self.tunables = dict(settings.tunables())
        self.check_game = None if settings.plays_chess960 else _refuse_chess960

    def reset(self, seat: arena.Seat) -> None:
        self._adjudicated = bool(getattr(seat.rules, "enabled", False))
        if (chess960 := bool(getattr(seat.rules, "chess960", False))) != self._chess960:
            self._program.send(f"setoption name UCI_Chess960 value {str(chess960).lower()}")
            self._chess960 = chess960
        self._get_ready(["ucinewgame"])

    def close(self) -> None:
        self._program.close()

    def act(self, position: Position, budget: arena.Budget) -> str | tuple[str, int | None]:
        """The best move; in an adjudicated game, with its evaluation for the side that plays it."""
        limit = budget.work
        if self._nodes is not None:
            limit = min(self._nodes, limit or self._nodes)
        self._program.send(f"{position.uci}\ngo{self._limits(limit, position, budget)}")
        text, nodes, lines = self._search(limit)
        if nodes >= 0:
            self._charge(nodes, budget)
        budget.notes = notes = notes_of(lines)
        move = move_of(text, position)
        if not self._adjudicated:
            return move
        return move, centipawns_of(notes)

    def _search(self, limit: int | None) -> tuple[str, int, list[str]]:
        """The move as it was written, the last count of nodes, and the lines of `info`."""
        receive: Callable[[], str] = self._program.receive
        nodes = -1
        lines: list[str] = []
        while True:
            line = receive()
            if line.startswith("info"):
                if "\t" in line:
                    line = line.replace("\t", " ")
                if "string" in line:
                    line = line.partition("string")[0]  # the rest is free text
                if "nodes" in line:
                    nodes = self._count(line, limit)
                if is_misspelt(line):
                    self._mention(line)
                if len(lines) == _MOST_LINES:
                    lines = [each for each in lines if "score" in each][-_MOST_LINES // 2 :]
                lines.append(line)
            elif move := best_move_in(line):
                return move, nodes, lines
            else:
                self._mention(line)

    def _count(self, line: str, limit: int | None) -> int:
        nodes = int(number_after(line, "nodes"))
        if nodes < 0:
            self._mention(line)
        elif limit is not None and nodes > _RUNAWAY_FACTOR * limit + _RUNAWAY_NODES:
            self._program.send("stop")
            raise arena.InputError(
                f"it had searched {nodes:,} nodes when asked for {limit:,}. It ignores `go nodes`: "
                "limit it with --time, --clock or depth=N instead"
            )
        return nodes

    def _charge(self, nodes: int, budget: arena.Budget) -> None:
        budget.spend(nodes)
        # Arena knows only of --work, so the engine's own limit is watched here.
        if self._nodes is not None and nodes > 2 * self._nodes + 1000:
            raise arena.InputError(
                f"{self._name} searched {nodes:,} nodes, so it ignores nodes={self._nodes}"
            )

    def _limits(self, nodes: int | None, position: Position, budget: arena.Budget) -> str:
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
            if budget.moves_to_go:
                limits += f" movestogo {budget.moves_to_go}"
        return limits

    def _shake_hands(self, options: Mapping[str, Value]) -> Settings:
        try:
            settings = Settings(self._declared(), options)
        except EOFError as error:
            raise arena.InputError(f"{error} before `uciok`. Is it a UCI engine?") from None
        try:
            self._get_ready(list(settings.commands()))
        except EOFError as error:
            raise arena.InputError(f"{error} while taking its options. Check them.") from None
        return settings

    def _declared(self) -> list[Option]:
        """Any other line before `uciok` is taken for a greeting."""
        declared = []
        for line in self._ask("uci", "uciok"):
            if option := declared_in(line):
                declared.append(option)
            elif line.lower().startswith("option"):
                self._mention(line)
        return declared

    def _get_ready(self, commands: list[str]) -> None:
        for line in self._ask("\n".join([*commands, "isready"]), "readyok"):
            if not line.startswith("info") or _COMPLAINT.search(line):
                self._mention(line)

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

    def _mention(self, line: str) -> None:
        """Shows the first few kinds of line that are not UCI: one may be a complaint."""
        if line and len(self._strays) < _MOST_STRAYS:
            kind = " ".join(filter(str.isalpha, line.split()[:3]))
            if kind not in self._strays:
                self._strays.add(kind)
                print(f"{self._name} wrote a line that is not UCI: {line[:200]!r}", file=sys.stderr)
                if len(self._strays) == _MOST_STRAYS:
                    print(f"Any further such lines of {self._name} are not shown.", file=sys.stderr)


def _refuse_chess960(game: Any, position: object) -> None:
    if getattr(getattr(game, "rules", None), "chess960", False):
        raise arena.InputError(
            "it has no option UCI_Chess960, so it cannot play Chess960. Choose another engine."
        )


def _milliseconds(time: float) -> int:
    """Engines take 0 for no limit."""
    return max(1, int(time))
