"""The combinations that Arena refuses. Each reason is about statistics or about the game."""

from __future__ import annotations

from enum import Enum

from arena.errors import InputError


class Refusal(Enum):
    """Each is its reason, and what to do instead. docs/reference/combinations.md lists them."""

    NOBODY_MEETS = (
        "With one seat, or in a field, the sides play apart, so nobody meets anybody.",
        "Leave out --gauntlet.",
    )
    FIELD_OF_ONE_SEAT = ("A game of one seat has no other seat for a field.", "Leave out --field.")
    PARTLY_MEETING_SUITE = (
        "A score made against rivals and a score made alone do not add up to one measure.",
        "Split the suite in two.",
    )
    CHOOSING_ON_RESERVED = (
        "Reserved seeds are for confirming, not for choosing.",
        "Use a tune cohort.",
    )
    ANCHOR_IN_POINTS = (
        "An anchor sets a rating in Elo, and these games are scored in points.",
        "Leave out --anchor.",
    )
    NO_WORST_SCORE = (
        "A seat that forfeits, or whose clock runs out, gets the worst score, and the game declares"
        " no score_range.",
        "Give one: --score-range LOW,HIGH.",
    )
    NO_LUCK = (
        "Arena cannot measure luck in a game that does not list its chance events, or has a fixed"
        " list of openings; nor in one with no chance, unless a side states its probabilities.",
        "Leave out the --luck options, or give its episodes a method simulator().",
    )
    FORESEEN_LUCK = (
        "What a policy that reads hidden state foresees is not luck, so its adjusted score would"
        " be biased.",
        "Leave out the --luck options.",
    )
    TUNING_SEVERAL = (
        "Tuning finds the numbers of one policy, and a group, or a side that differs from game to"
        " game, is several.",
        "Tune one of them by its spec.",
    )
    CONSTRAINED_SPSA = (
        "SPSA holds no constraints, since it sees only the difference within each pair.",
        "Leave them out, or use --method cem.",
    )
    IMPORTED_SCORES = (
        "Imported scores cannot meet a side, or play on for a sequential test, and have no luck"
        " and no blocks for Student's bound.",
        "Compare them in a game of one seat, or in a field, with an ordinary gate.",
    )
    BISECTING_SEVERAL = (
        "A bisection follows one policy in one game, and a group or a suite is several.",
        "Use `arena history`.",
    )


class Refused(InputError):
    def __init__(self, refusal: Refusal, subject: str = "") -> None:
        super().__init__(f"{subject}{': ' * bool(subject)}{' '.join(refusal.value)}")
        self.refusal = refusal
