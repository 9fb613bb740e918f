"""The policy `oracle`: foresight of a scripted round, held to its budget."""

import arena
from arena.drop7 import Position, Round, Rules
from arena.drop7.rounds import script_of
from builtin_policies.searches.foresight import Foresight
from builtin_policies.searches.limits import allowed_work, thinking_seconds

_NOT_SCRIPTED = (
    "oracle reads the future of a scripted round, and this game has none. "
    "Add --game 'drop7(scripted=true)'."
)


class Oracle:
    game = "drop7"
    metered = True
    reads_hidden = True
    trained_on = ()

    def __init__(self, horizon: int, counts_clears: bool) -> None:
        self._horizon = horizon
        self._counts_clears = counts_clears
        self._foresight: Foresight | None = None

    def reset(self, seat: arena.Seat) -> None:
        if not isinstance(seat.hidden, Round):
            raise arena.InputError(_NOT_SCRIPTED)
        rise_bonus = (seat.rules or Rules()).rise_bonus
        self._foresight = Foresight(script_of(seat.hidden), rise_bonus, self._counts_clears)

    def act(self, observation: Position, budget: arena.Budget) -> int:
        # A position does not show the move's number, nor which hidden values are left.
        foresight = self._foresight
        if foresight is None or foresight.position() != observation:
            raise arena.InputError(
                "oracle keeps its place in a round by its own moves, and they do not lead to this "
                "position. Call reset(seat), and let it play every move from the opening."
            )
        column = foresight.choose(self._horizon, allowed_work(budget), thinking_seconds(budget))
        budget.spend(foresight.work)
        foresight.advance(column)
        return column
