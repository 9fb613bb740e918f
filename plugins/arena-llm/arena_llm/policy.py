"""The policy: it asks, reads the answer, and after a bad one asks again."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, get_args

import arena
from arena_llm.answers import BadAnswer, Choices, Kind, free_text, last_move, without_thoughts
from arena_llm.prompts import Prompts, correction
from arena_llm.service import Reply, Service

_MOST_TRIES = 10
_MOST_CHOICES = 10_000


class LanguageModel:
    """Every move is a conversation of its own, so a resumed game needs no memory."""

    metered = False
    trained_on = ()

    def __init__(
        self,
        service: Service,
        prompts: Prompts,
        parser: Callable[[str], object] | None,
        further_tries: int,
    ) -> None:
        if not 0 <= further_tries <= _MOST_TRIES:
            raise ValueError(f"further_tries is from 0 to {_MOST_TRIES}, not {further_tries}.")
        if parser is None:
            prompts.ask_for_a_move_line()
        self._service, self._prompts, self._parser = service, prompts, parser or last_move
        self._further_tries, self._rules = further_tries, None
        priced = ["cost"] if service.prices else []
        counts = ("tokens", "estimated_replies", "bad_answers", *get_args(Kind))
        self.charged_metrics = [*priced, *counts]

    def check_game(self, game: Any, observation: Any) -> None:
        episode = game.start(0)  # Only an episode has the rules.
        rules = getattr(episode, "rules", None)
        if hasattr(episode, "close"):
            episode.close()
        _legal(observation, rules)

    def reset(self, seat: arena.Seat) -> None:
        self._rules = seat.rules
        self._service.prepare()

    async def act(self, observation: Any, budget: arena.Budget) -> Any:
        """Its notes have every try so far, so a move that is asked again goes on from them."""
        legal = _legal(observation, self._rules)
        choices = None if legal is None else Choices(observation, legal)
        messages = self._prompts.messages(observation, choices.names if choices else None)
        titles = {"system": "system", "user": "prompt"}
        notes = budget.notes = budget.notes or {
            titles[it["role"]]: it["content"] for it in messages
        }
        for number in range(1, self._further_tries + 2):
            said, problem = f"reply {number}", f"problem {number}"
            if problem not in notes:
                reply = await self._service.ask(messages, budget)
                notes |= {f"reasoning {number}": reply.reasoning} if reply.reasoning else {}
                notes[said] = reply.text
                try:
                    budget.charge(bad_answers=0)
                    return self._action(reply, choices)
                except BadAnswer as error:
                    budget.charge(bad_answers=1, **{error.kind: 1})
                    notes[problem] = f"{error.kind}: {error}"
                if number <= self._further_tries:
                    await budget.save()
            messages += correction(without_thoughts(notes[said]), notes[problem])
        raise arena.IllegalAction(f"its answer was {notes[problem]}")

    async def close(self) -> None:
        await self._service.close()

    def _action(self, reply: Reply, choices: Choices | None) -> Any:
        if reply.is_truncated:  # Its last line may be cut, or may not have been meant as the last.
            raise BadAnswer("truncated", "it ran out of tokens")
        if not (text := without_thoughts(reply.text)):
            raise BadAnswer("empty", "it had no text")
        if (move := self._parser(text)) is None or not str(move).strip(" \t\r*_`"):
            lacks = "no line that starts with `Move:`" if self._parser is last_move else "no move"
            raise BadAnswer("unparsable", f"it had {lacks}")
        return choices.action_of(str(move)) if choices else free_text(str(move))


def _legal(observation: Any, rules: Any) -> Iterable[Any] | None:
    """None where any text is an action. Gymnasium lists its actions in its rules."""
    legal, space = getattr(observation, "legal", None), getattr(rules, "action_space", None)
    if legal is None and space is not None and type(space).__name__ == "Discrete":
        legal = range(int(space.start), int(space.start + space.n))
    if legal is None and getattr(observation, "free_text", False):
        return None
    if not isinstance(legal, Collection) or len(legal) > _MOST_CHOICES:
        raise ValueError(
            f"a model needs a list of at most {_MOST_CHOICES:,} actions, and this game gives none."
            " Give its observations `legal`, or `free_text = True` if any text is an action."
        )
    return legal
