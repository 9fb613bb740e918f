"""Checks a record against what its moves give under the rules."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import msgspec

from arena.hosts.generators import generators_kept
from arena.play.episode import LiveEpisode, LiveGame
from arena.play.records import Limits, Record


@contextlib.contextmanager
def episode_apart(game: LiveGame, seed: int) -> Iterator[LiveEpisode]:
    """An episode outside a run, which leaves the process's global generators as they were."""
    with (
        generators_kept() if game.seeds_generators else contextlib.nullcontext(),
        contextlib.closing(game.start(seed)) as episode,
    ):
        yield episode


def replay_problem(game: LiveGame, record: Record, limits: Limits) -> str | None:
    """How a record differs from its replay, if it does."""
    try:
        with episode_apart(game, record.seed) as episode:
            for move in record.decoded_actions():
                if episode.over():
                    return "its moves go on after the game has ended"
                episode.replay(move)
            compared = _compare(episode, record, limits)
    except Exception as error:
        return f"its moves do not replay: {type(error).__name__}: {error}"
    wrong = [
        f"{name} is {stored}, but its moves give {replayed}"
        for name, (stored, replayed) in compared.items()
        if stored != replayed
    ]
    return "; ".join(wrong) or None


def _compare(
    episode: LiveEpisode, record: Record, limits: Limits
) -> dict[str, tuple[object, object]]:
    """Each figure as it was stored, and as the replayed episode has it."""
    seats, moves = record.seats, len(record.decoded_actions())
    end, scores = episode.ending(), episode.scores()
    at_fault = [index for index, seat in enumerate(seats) if seat.forfeit]
    if at_fault and limits.forfeit is not None:
        end, scores = "forfeit", episode.scores_after_loss(at_fault[0], limits.forfeit)
        scores = [limits.forfeit if at in at_fault else it for at, it in enumerate(scores)]
    elif not episode.over():
        late = [seat for seat in episode.to_act() if seats[seat].lost_on_time]
        if late:
            # A loss stands even where a later version of the game would call it a draw.
            worst = episode.game.low if limits.late_score is None else limits.late_score
            end, scores = "time", episode.scores_after_loss(late[0], worst)
            if scores != record.scores:
                scores = episode.scores_after_time(late[0], worst)
        elif moves != limits.max_moves:
            end = "unfinished"
    metrics, by_seat = episode.metrics()
    compared: dict[str, tuple[object, object]] = {
        "moves": (record.moves, moves),
        "end": (record.end, end),
        "metrics": (record.metrics, msgspec.json.encode(metrics).decode()),
    }
    for index, seat in enumerate(seats):
        own = {name: values[index] for name, values in by_seat.items()}
        compared[f"the score of seat {index}"] = (seat.score, scores[index])
        compared[f"the metrics of seat {index}"] = (seat.metrics, own)
    return compared
