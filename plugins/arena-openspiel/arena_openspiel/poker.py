"""Kuhn and Leduc poker in words. OpenSpiel numbers their cards, and spells out neither pot."""

import re
from collections.abc import Sequence
from typing import Any

GAMES = ("kuhn_poker", "leduc_poker")
_RANKS, _SUITS = "3456789TJQK", "♠♥"
_LEDUC_ACTIONS = ("fold", "call", "raise")
_FIELD = re.compile(r"\[(\w+):? ?([^\]]*)\]")


def card_name(game: Any, card: int) -> str:
    """The highest card is a king. Leduc has two suits, unless it is told to merge them."""
    ranks = _RANKS[-game.num_players() - 1 :]
    if game.get_type().short_name == "kuhn_poker" or game.get_parameters()["suit_isomorphism"]:
        return ranks[card]
    return ranks[card // 2] + _SUITS[card % 2]


def table_text(state: Any) -> str:
    """With every card."""
    game, seats = state.get_game(), state.num_players()
    cards = [each.action for each in state.full_history() if each.player < 0]
    stakes = state.observation_tensor(0)[-seats:]
    lines = [
        f"Seat {seat} holds {card_name(game, cards[seat])}, and has put in {stakes[seat]:g}"
        for seat in range(seats)
    ]
    lines += [f"Board: {card_name(game, card)}" for card in cards[seats:]]
    return "\n".join([*lines, f"Pot: {sum(stakes):g}"]) + "\n"


def action_name(state: Any, seat: int, action: int) -> str:
    stakes = state.observation_tensor(0)[-state.num_players() :]
    owes = stakes[seat] < max(stakes)
    if state.get_game().get_type().short_name == "kuhn_poker":
        return (("check", "bet"), ("fold", "call"))[owes][action]
    return _LEDUC_ACTIONS[action] if owes else ("fold", "check", "bet")[action]


def seat_text(game: Any, seat: int, known: str, stakes: Sequence[float]) -> str:
    """From what a seat knows: its information state, and what each seat has put in."""
    if kuhn := re.fullmatch(r"(\d+)([pb]*)", known):
        card, board = kuhn[1], None
        rounds = [[{"p": "pass", "b": "bet"}[each] for each in kuhn[2]]]
    else:
        fields = dict(_FIELD.findall(known))
        card, board = fields["Private"], fields.get("Public")
        rounds = [
            [_LEDUC_ACTIONS[int(each)] for each in fields[name].split()]
            for name in ("Round1", "Round2")
        ]
    shown = f" The board has {card_name(game, int(board))}." if board else ""
    betting = "; then ".join(", ".join(each) for each in rounds if each) or "none"
    return (
        f"Your card is {card_name(game, int(card))}.{shown} The pot is {sum(stakes):g}, of which"
        f" you put in {stakes[seat]:g}. Betting so far: {betting}."
    )
