"""Loads a game from its string, and refuses one that Arena cannot play."""

import contextlib
import importlib
import os
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from typing import Any

import pyspiel

import arena

Parameters = dict[str, Any]  # with the game's `name`, and a nested game as such a dict
_WITH_A_SECRET = ("python_hangman",)  # which declares perfect information
_SEED_NAMES = ("rng_seed", "seed")


@cache
def load(text: str) -> Any:
    try:
        with quiet():
            parameters = pyspiel.game_parameters_from_string(text.strip())
            for each in _games_in(parameters):
                _check(each)
            game = pyspiel.load_game(text.strip())
            if game.get_type().dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
                raise arena.InputError(
                    f"{text} is a mean-field game, which has a population and no seats to fill. "
                    "Choose a game whose players take turns or move at once."
                )
    except arena.InputError:
        raise
    except (RuntimeError, ValueError, LookupError) as error:
        raise arena.InputError(
            f"OpenSpiel cannot load {text}: {reason(error)}\n"
            'Write a game string as in "go(board_size=9,komi=6.5)".'
        ) from None
    return game


def draws_for_itself(game: Any) -> bool:
    """Whether it keeps a generator of its own, where others list the outcomes of chance."""
    return bool(game.get_type().chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC)


def hides_more_than_it_says(text: str) -> bool:
    games = _games_in(pyspiel.game_parameters_from_string(text.strip()))
    return any(each["name"] in _WITH_A_SECRET for each in games)


def seeded(text: str, seed: int) -> Any:
    """A new copy of a game that draws for itself. Its generator runs on from game to game."""
    parameters = pyspiel.game_parameters_from_string(text.strip())
    for each in _games_in(parameters):
        if name := _seed_name(each):
            each[name] = seed
    return pyspiel.load_game(parameters.pop("name"), parameters)


def reason(error: Exception) -> str:
    return " ".join(str(error).split())[:300]


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """OpenSpiel prints every error as well as raising it."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest spelling, or else lists the choices."""
    known = {each.lower(): each for each in sorted(choices)}
    if close := get_close_matches(word.lower(), known, n=1):
        return f"Did you mean {known[close[0]]!r}?"
    return f"Choose from: {', '.join(known.values())}." if known else "There are none."


def _games_in(parameters: Parameters) -> Iterator[Parameters]:
    yield parameters
    for value in parameters.values():
        if isinstance(value, dict):
            yield from _games_in(value)


def _types() -> dict[str, Any]:
    return {each.short_name: each for each in pyspiel.registered_games()}


def _check(parameters: Parameters) -> None:
    name = parameters.get("name", "")
    if name not in _types():
        importlib.import_module("open_spiel.python.games")  # Those written in Python register late.
    if (kind := _types().get(name)) is None:
        raise arena.InputError(f"OpenSpiel has no game {name!r}. {nearest(name, _types())}")
    if _seed_name(parameters) in parameters:
        raise arena.InputError(
            f"{name} gets its {_seed_name(parameters)} from each game's seed. Leave it out, and "
            "choose seeds with --seeds."
        )
    known = kind.parameter_specification
    for key in sorted(parameters.keys() - known.keys() - {"name"}):
        raise arena.InputError(f"{name} has no parameter {key!r}. {nearest(key, known)}")


def _seed_name(parameters: Parameters) -> str | None:
    kind = _types()[parameters["name"]]
    is_wrapper = "game" in kind.parameter_specification  # whose seed is a part of its rules
    if is_wrapper or kind.chance_mode != pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        return None
    return next((name for name in _SEED_NAMES if name in kind.parameter_specification), None)
