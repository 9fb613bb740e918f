"""What Arena expects of components. Protocols, so that authors inherit from nothing.

Each protocol holds the required members, and its docstring lists the optional ones.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from arena.plugin.budget import Budget

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Factory = TypeVar("Factory", bound=Callable[..., object])


class FullEpisode(Protocol):
    """One game in progress, with any number of seats.

    Optional:
        metrics(): a mapping with each name in the game's `metrics`: a number, or one for each seat.
        rules: public facts about the game, passed on as `Seat.rules`. The policy `random` uses
            their `random_action()` if observations have no `legal`, or failing that the
            observation's `random_action(seed)`.
        hidden(): the hidden state, passed as `Seat.hidden` to a policy with `reads_hidden`.
        opening: text that is equal for two episodes only if they offer the very same game.
        can_win(seat): False if that seat could never win from here. In a game of outcomes, a loss
            on time is a draw if no other seat can win.
        draw(): the board as a `Drawing`, for replays.
        action_text(seat, action): a stored action that is about to be replayed, in words that can
            follow "played".
        simulator(): the position as a `Simulator`, hidden state and all. Only `--luck` reads it.
        close(): called when the episode is over.
    """

    @property
    def end(self) -> str | None:
        """How the game ended, or None while it goes on. Three words are reserved:

        `"cap"` marks a censored game. `"time"` and `"forfeit"` are the referee's.
        """

    @property
    def scores(self) -> Sequence[float]:
        """Each seat's score so far."""

    @property
    def to_act(self) -> Sequence[int]:
        """The seats that move now. All of them are asked before any action is applied."""

    def observe(self, seat: int) -> Any:
        """What that seat may see. If it has `legal`, the referee refuses any other action.

        Replays and language models get its `describe()` if it has one, and otherwise its text or
        its fields. Models also get any `describe_rules()` and `describe_action(action)`. With
        `free_text = True` in place of `legal`, any text is an action.
        """

    def play(self, actions: dict[int, Any]) -> Any:
        """Apply each seat's action, or raise `IllegalAction`.

        The actions are stored as MessagePack and passed here again in a replay. Return a dict of
        plain equivalents to have those stored in their place, or else None.
        """


class Episode(Protocol):
    """The short form of an episode: one seat, or two that take turns and win, draw or lose.

    With two seats it also has `seat`, whose turn it is. Its other optional members, and its `end`,
    are those of `FullEpisode`.
    """

    @property
    def end(self) -> str | None: ...

    @property
    def score(self) -> float:
        """The score so far. With two seats it is seat 0's: 1, 0, or 0.5 if drawn or unfinished."""

    def observe(self) -> Any:
        """What the policy on turn may see. A `legal` attribute lists the actions, if finite."""

    def play(self, action: Any) -> Any:
        """Apply an action or raise `IllegalAction`. It may return a plain equivalent to store."""


class Simulator(Protocol):
    """A position of a game of turns and perfect information, from which a policy can look ahead.

    A game offers it by giving its observations a method `simulator()`. It never changes, and it
    holds nothing of the seed: what chance will do is open.

    Optional:
        chances: where chance moves, the probability of each outcome in `legal`.
        rollout(seed): the scores after random play to the end, if it has a faster way to them.
        batch(observations): the game's `batch`, if it has one.
        knowledge(): a key that is equal wherever the seat on turn is shown the same, so that
            `--luck` asks a policy about those positions once.
        features(): so many numbers for every position, to which `--luck` fits a long game's values.
    """

    @property
    def end(self) -> str | None:
        """How the game ended, or None while it goes on."""

    @property
    def scores(self) -> Sequence[float]:
        """Each seat's score so far."""

    @property
    def seat(self) -> int | None:
        """Whose turn it is, or None where chance moves."""

    @property
    def legal(self) -> Sequence[Any]:
        """That seat's actions, or chance's outcomes."""

    def after(self, action: Any) -> Simulator:
        """The position that one of `legal` leads to."""

    def observe(self) -> Any:
        """What the seat on turn would be shown. This is the position that an evaluator gets."""


class Game(Protocol):
    """Rules that turn a seed into an episode.

    Optional:
        seats: how many policies play (1 without it).
        seat_names: what replays call the seats, such as White and Black.
        move_name: what replays call one move, such as "half-move".
        scoring: `"points"`, or `"outcome"` if every score is 1, 0.5 or 0 for a win, a draw or a
            loss. Without it, a game of two seats is scored by outcome and any other by points.
        score_range: the lowest and the highest score that a seat can end with.
        perfect_information: True if the state holds no secret from any seat, so that a policy with
            `reads_hidden` is not marked. False if it does, so that a search can say why it refuses.
        metrics: names of the numbers that episodes report besides `score` and `moves`.
        max_moves: the default move cap (none without it).
        deterministic: False if a seed and the actions do not fix the episode.
        openings: how many different episodes exist, if seeds equal modulo this give the same one.
        opening_id(index): text that names one of those, so that the ledger knows it in any list.
        seed_bits: how wide a seed may be (63 without it).
        family: games of one family share a ledger of spent seeds (the game's name without it).
        program: the policy that runs an executable in a roster, if not `program` itself.
        global_generators: False if it never uses those of `random`, NumPy or PyTorch, so that they
            need not be swapped around each move of a Python policy.
        has_moves: False if its stored actions cannot be replayed.
        tiles: a `Tile` for each character of its drawings.
        panels(results): `Bars` and `Scatter` plots, given {policy: {metric: array}}.
        batch(observations): what an evaluator's `values` takes, and a policy's `act_batch`.
        mirror(observation): the mirror image, for checking an evaluator's `symmetric`.
        luck(evaluator, seed, actions, max_moves): yields, move by move, the points that chance gave
            or took: a number, or one for each seat. Their sum must have mean zero, whatever the
            evaluator. A game with a simulator needs no such method.
        root_simulator(): the `Simulator` from before the first deal, so that `--luck` covers that.
        luck_model: the spec of the evaluator that `luck` gets unless the user names another.
    """

    def start(self, seed: int) -> Episode | FullEpisode: ...


class Policy(Protocol):
    """Maps a public observation and a budget to an action. `act` may be `async`.

    Optional:
        reset(seat): called with a `Seat` before each game.
        game_ended(end, scores): called after each game, with every seat's score.
        probabilities(observation): {action: probability}, by the observation alone. Arena then
            draws its actions from those, and does not call `act`.
        move_recalled(observation, action, notes): called in place of an `async` act, for each
            stored move of a game that is resumed.
        charged_metrics: the names that it gives `budget.charge` (tokens and cost without it).
        close(): called when a worker has finished with the policy.
        game: the name of the one game that it plays.
        check_game(game, observation): called before a run, with the game and a practice
            observation. It raises ValueError, with the reason, if it cannot play that game.
        deterministic: False if the seat's stream and the observations do not fix its actions.
        metered: True if it must report its work, False if it cannot be told of any budget.
        work_slack: how far it may overrun a work budget: 64 without it, and at most 512.
        needs_budget: True if it would search for ever without one.
        threads: how many cores it keeps busy.
        tunables: further numbers for `arena tune`, as {path in its spec: (value, low, high)}.
        act_batch(observations, budget): an action for each row of a batch; `act` is then optional.
        batch_size: the rows of every batch (32 without it). A game's row is its seed modulo this.
        reads_hidden: True to be given hidden state. Every result is then marked.
        trained_on: the seeds that it learned from, as ranges. Empty for none; absent if unknown.
        warnings: sentences for the user to read before play.
    """

    def act(self, observation: Any, budget: Budget) -> Any: ...


class SingleEvaluator(Protocol):
    def value(self, position: Any) -> float: ...


class BatchEvaluator(Protocol):
    def values(self, positions: Any) -> Any: ...


# Maps a position to a number in the game's points. Optional: `symmetric`, True if mirror images
# have equal values; `features(position)`, named numbers for a game's tools to show; and `close`,
# `game`, `check_game`, `deterministic`, `trained_on` and `warnings`, which count for the policy
# that uses it.
Evaluator = SingleEvaluator | BatchEvaluator


class Objective(Protocol):
    """Maps a sample of outcomes to a number.

    Optional:
        other_end(sample): for a confidence bound, the opposite end of its interval.
        with_range(low, high): the objective to use for outcomes that lie in that range.
    """

    def __call__(self, sample: NDArray[np.float64]) -> float: ...


def revision(
    number: int, *, added: Mapping[str, object] | None = None
) -> Callable[[Factory], Factory]:
    """Fingerprint a factory by `number` and not by its package's source.

    Raise the number whenever play changes. `added` maps parameters that came after this revision
    to the values that preserve its behaviour; at those values they stay out of the fingerprint.
    """

    def declare(factory: Factory) -> Factory:
        factory.revision = number  # type: ignore[attr-defined]
        factory.added_parameters = dict(added or {})  # type: ignore[attr-defined]
        return factory

    return declare


def revision_of(factory: object) -> tuple[object, Mapping[str, object]]:
    """A factory's own revision and added parameters. A subclass is other code: it has none."""
    own = getattr(factory, "__dict__", {})
    return own.get("revision"), own.get("added_parameters", {})


class DefaultSpec(str):
    """The spec of a parameter's default component."""


def spec(text: str) -> Any:
    """A component as a parameter's default: `leaf: arena.Evaluator = arena.spec("fair")`."""
    return DefaultSpec(text)
