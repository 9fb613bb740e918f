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
    at_fault = [at for at, seat in enumerate(seats) if seat.forfeit and limits.forfeit is not None]
    late = [at for at, seat in enumerate(seats) if seat.lost_on_time]
    if not limits.stand_in:
        late = [] if episode.over() else [seat for seat in late if seat in episode.to_act()]
    end, scores = episode.ending(), episode.scores()
    if at_fault or late:
        end, scores = episode.result(limits, moves, at_fault, late)
    elif not episode.over() and moves != limits.max_moves:
        end = "unfinished"
    if end == "time" and scores != record.scores and not limits.stand_in:
        # A loss stands even where a later version of the game would call it a draw.
        worst = episode.game.low if limits.late_score is None else limits.late_score
        scores = episode.scores_after_loss(late[0], worst)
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
