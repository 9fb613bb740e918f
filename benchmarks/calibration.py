"""The error rates of Arena's own judge and ranker, as the tables of the manual's Statistics page.

It exits with 1 if any figure is past its limit.
"""

import argparse
import math
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import calibration_gates as gates
import laws
from calibration_gates import OBJECTIVES, Shape
from calibration_rankings import TOURNAMENTS, rates
from laws import Law

TRIALS = 2_000  # The limits are for so many, and are widened for fewer.
_MOST_FALSE = {True: 0.06, False: 0.08}  # by whether the true range is declared
_MOST_PRICE = {64: 1.9, 256: 1.5}
_SHAPES = (Shape(5, 1), Shape(10, 1), Shape(3, 3))


@dataclass(frozen=True)
class Figure:
    value: float
    low: float = 0.0
    high: float = math.inf
    form: str = ".1%"

    @property
    def holds(self) -> bool:
        return self.low <= self.value <= self.high

    def __str__(self) -> str:
        return format(self.value, self.form) + ("" if self.holds else " (!)")


Row = tuple[str, list[list[Figure]]]


@dataclass(frozen=True)
class Calibration:
    pool: Executor
    trials: int
    real: list[Law]

    def matches(self) -> Iterator[Row]:
        """Mean | 256 pairs | `--sprt` | Watched | Quantile | CVaR | Survival | Improvement"""
        cells = [
            (gates.fixed, "mean", 64),
            (gates.fixed, "mean", 256),
            (gates.sequential,),
            (gates.watched,),
            *((gates.fixed, each, 64) for each in OBJECTIVES),
        ]
        return self._false_passes([*self.real, *laws.simulated_laws()], cells)

    def groups(self) -> Iterator[Row]:
        """5 runs | 10 runs | 3 on each of 3 games | The mean, 10 runs"""
        cells = [(gates.groups, "improvement", it) for it in _SHAPES]
        cells.append((gates.groups, "mean", _SHAPES[1]))
        return self._false_passes(gates.training_laws(), cells)

    def price(self) -> Iterator[Row]:
        """Student needs 64 pairs | 256 pairs"""
        rows = {
            law.name: {
                it: self.pool.submit(gates.price, law, it, self.trials) for it in _MOST_PRICE
            }
            for law in (laws.normal_law(), *self.real[:1])
        }
        for name, cells in rows.items():
            limits = {pairs: most + 10 * self._slack(0.2) for pairs, most in _MOST_PRICE.items()}
            yield name, [[Figure(it.result(), 0, limits[n], ".2f")] for n, it in cells.items()]

    def power(self) -> Iterator[Row]:
        """5 runs | 10 runs | 3 on each of 3 games"""
        law = gates.training_laws()[0]
        rows = {
            gain: [
                self.pool.submit(gates.groups, law, "", it, False, self.trials, gain * deviation)
                for it in _SHAPES
            ]
            for gain in (1, 2, 3)
            for deviation in [float(law.candidate.std())]
        }
        for gain, cells in rows.items():
            least = 0.8 - self._slack(0.2) if gain == 3 else 0
            yield f"A gain of {gain} sd", [[Figure(it.result(), least, form=".0%")] for it in cells]

    def rankings(self) -> Iterator[Row]:
        """Intervals given | They cover | A wrong "better" | Size of estimates"""
        rows = {
            each: [self.pool.submit(rates, each, it, self.trials // 4) for it in (False, True)]
            for each in TOURNAMENTS
        }
        for tournament, futures in rows.items():
            both, slack = [each.result() for each in futures], 2 * self._slack(0.05)
            figures = (
                [Figure(it.given, 0.95, form=".0%") for it in both],
                [Figure(it.coverage, 0.92 - slack) for it in both],
                [Figure(it.wrong, high=0.065 + slack) for it in both],
                [Figure(it.size, 0.9, 1.1, ".2f") for it in both],
            )
            yield tournament.name, list(figures)

    def _false_passes(self, rows: list[Law], cells: Sequence[tuple[object, ...]]) -> Iterator[Row]:
        """Each cell without a declared range, and then with the true one."""

        def start(law: Law, known: bool, function: object, *arguments: object) -> Future[float]:
            assert callable(function)
            return self.pool.submit(function, law, *arguments, known, self.trials)

        def figure(law: Law, known: bool, rate: float) -> Figure:
            hopeless = law.needs_range and not known
            return Figure(rate, high=1 if hopeless else _MOST_FALSE[known] + self._slack(0.05))

        started = [
            [{known: start(law, known, *cell) for known in (False, True)} for cell in cells]
            for law in rows
        ]
        for law, row in zip(rows, started, strict=True):
            figures = [[figure(law, at, it.result()) for at, it in cell.items()] for cell in row]
            yield law.name, figures

    def _slack(self, rate: float) -> float:
        """Two standard errors, of the part that comes from having fewer trials."""
        return 2 * math.sqrt(rate * (1 - rate) * max(0, 1 / self.trials - 1 / TRIALS))


TABLES = ("matches", "groups", "price", "power", "rankings")


def main(tables: Sequence[str], trials: int, games: int, folder: Path) -> bool:
    real = [make(folder, games) for make in (laws.drop7_law, laws.lander_law) if games]
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The processes fill the cores already.
    os.environ["MALLOC_TRIM_THRESHOLD_"] = os.environ["MALLOC_MMAP_THRESHOLD_"] = str(2**28)
    holds = True
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for table in (getattr(Calibration(pool, trials, real), name) for name in tables):
            print(f"\n| {table.__name__.title()} | {table.__doc__} |")
            print("| --- |" + " ---: |" * (1 + table.__doc__.count("|")))
            for name, cells in table():
                texts = (" / ".join(map(str, cell)) for cell in cells)
                print(f"| {name} | {' | '.join(texts)} |", flush=True)
                holds &= all(figure.holds for cell in cells for figure in cell)
    return holds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--trials", type=int, default=TRIALS, help="tournaments take a quarter")
    parser.add_argument("--games", type=int, default=2_000, help="of Drop7 and LunarLander, or 0")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the games")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(given.tables, given.trials, given.games, given.keep or Path(scratch)))
