"""The game `drop7`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import arena
from arena.drop7 import panels
from arena.drop7.episode import METRICS, Episode
from arena.drop7.lowlevel import leaf
from arena.drop7.lowlevel.afterstates import as_appraiser
from arena.drop7.lowlevel.deals import Deal, GeneratedScript, ScriptedDeal, SeededDeal
from arena.drop7.lowlevel.engine import RISE_BONUS
from arena.drop7.lowlevel.luck import LuckMeter
from arena.drop7.position import Position, whole_number
from arena.drop7.rounds import Round, read_round, script_of
from arena.drop7.rules import Rules


class Drop7:
    """Seeded games."""

    metrics = METRICS
    seed_bits = 32
    max_moves = 2_000  # the rule of drop7-bench, under which its records were set
    luck_model = "scaled(leaf=nnue, by=0.75)"
    tiles = panels.TILES
    panels = staticmethod(panels.panels)
    batch = staticmethod(leaf.batch)

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def start(self, seed: int) -> Episode:
        return Episode(self.rules, self._deal(_checked(seed)))

    def _deal(self, seed: int) -> Deal:
        return SeededDeal(seed)

    def luck(
        self, evaluator: object, seed: int, actions: list[int], max_moves: int
    ) -> Iterator[float]:
        appraiser, deal = as_appraiser(evaluator), self._deal(seed)
        return map(LuckMeter(appraiser, deal, seed, self.rules.rise_bonus, max_moves).play, actions)

    def mirror(self, observation: Position) -> Position:
        return observation.mirror()


class GeneratedRounds(Drop7):
    def _deal(self, seed: int) -> Deal:
        return ScriptedDeal(GeneratedScript(seed))


class ListedRounds(Drop7):
    family = "drop7:rounds"
    luck = None  # type: ignore[assignment]  # A few chosen rounds need not average out.

    def __init__(self, rules: Rules, rounds: Sequence[Round]) -> None:
        super().__init__(rules)
        self._scripts = [script_of(scripted) for scripted in rounds]
        self._rounds, self.openings = rounds, len(rounds)
        self.max_moves = max(len(scripted.discs) for scripted in rounds)

    def _deal(self, seed: int) -> Deal:
        return ScriptedDeal(self._scripts[seed % self.openings])

    def opening_id(self, index: int) -> str:
        """So that the ledger knows a round in any list of files."""
        return repr((self._rounds[index].discs, self._rounds[index].latent_rows))


def _checked(seed: int) -> int:
    return whole_number("a Drop7 seed", seed, 0, 2**32 - 1)


@arena.revision(1)
def drop7(
    rise_bonus: int = RISE_BONUS, scripted: bool = False, rounds: list[Path] | None = None
) -> Drop7:
    """Drop7 Hardcore: clear numbered discs while a row of covers rises every five drops.

    rise_bonus: the points for surviving a rise.
    scripted: fix every cover's value in advance, from the seed.
    rounds: files of scripted rounds to play; a seed picks one, modulo their count.
    """
    rules = Rules(rise_bonus)
    if rounds is None:
        return GeneratedRounds(rules) if scripted else Drop7(rules)
    if not rounds:
        raise arena.InputError("rounds is empty: name a round file, or leave the parameter out.")
    paths: dict[Round, Path] = {}
    for path in rounds:
        if (content := read_round(path)) in paths:
            raise arena.InputError(
                f"{paths[content]} and {path} hold the same round, and a repeated game is "
                "no new evidence. Leave one out."
            )
        paths[content] = path
    return ListedRounds(rules, list(paths))
