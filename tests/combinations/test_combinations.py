"""Every feature with every other: each case is refused by the list, or is right in every reader.

A new feature adds a value to FACTORS, and says in `Case` how it is asked for.
"""

import csv
import dataclasses
import io
import itertools
import json
import random
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.api.records import replay
from arena.design.refusals import Refusal, Refused
from arena.store.games import Games

KNOWN = Path(__file__).with_name("known.py").read_text()
HOOKS = """
import arena
@arena.hookimpl
def arena_games(): return {"known": Game}
@arena.hookimpl
def arena_policies(): return {"level": Level}
"""
FACTORS = {
    "procedure": ["match", "tournament", "halving", "study", "ladder", "tuning"],
    "format": ["one seat", "field", "head to head", "tables"],
    "scoring": ["points", "outcome"],
    "groups": [False, True],
    "suite": [False, True],
    "faults": ["none", "forfeit", "invalid"],
    "host": ["worker", "process", "program", "sandbox"],
    "option": ["none", "sprt", "gauntlet", "sample", "anchor"],
}
OPTIONS_OF = {
    "sprt": ("match", "study"),
    "gauntlet": ("tournament", "halving"),
    "sample": ("tournament", "halving"),
    "anchor": ("tournament", "halving"),
}
LEVELS = {"weak": 1, "fair": 2, "good": 3, "best": 4}
SCALES = {"small": 1, "large": 5}  # of the games of a suite


@dataclasses.dataclass(frozen=True)
class Case:
    procedure: str
    format: str
    scoring: str
    groups: bool
    suite: bool
    faults: str
    host: str
    option: str

    def __str__(self):
        words = (it if isinstance(it, str) else key * it for key, it in vars(self).items())
        return "-".join(each for each in words if each and each != "none").replace(" ", "_")

    @property
    def can_be_written(self):
        """A command has only its own options, and a program's command line has no numbers."""
        has_option = self.procedure in OPTIONS_OF.get(self.option, [self.procedure])
        alone = (self.format, self.scoring) == ("one seat", "outcome")
        return has_option and not alone and (self.procedure, self.host) != ("tuning", "program")

    @property
    def refusal(self):
        pooled, meet = self.groups or self.suite, self.format in ("head to head", "tables")
        rated = self.scoring == "outcome" and (meet or not pooled)
        applies = {
            Refusal.NOBODY_MEETS: self.option == "gauntlet" and not meet,
            Refusal.ANCHOR_IN_POINTS: self.option == "anchor" and not rated,
            Refusal.TUNING_SEVERAL: self.procedure == "tuning" and self.groups,
        }
        return next((refusal for refusal, holds in applies.items() if holds), None)

    @property
    def cost(self):
        return (1 + 2 * self.groups) * (1 + self.suite) * FACTORS["host"].index(self.host)

    def policy(self, level):
        """The sandboxed one does not claim to repeat itself, so its games are never shared."""
        return {
            "sandbox": f'python(target="known.py:Unshared", args={{"level": {level}}})',
            "worker": f"level(level={level})",
            "program": f'program(command="{sys.executable} -S known.py {level}")',
        }.get(self.host, f'python(target="known.py:Level", args={{"level": {level}}})')

    def roster(self, names):
        def game(scale):
            seats = {"one seat": 1, "head to head": 2}.get(self.format, 3)
            settings = {"seats": seats, "scoring": self.scoring, "scale": scale}
            settings["trap"] = self.faults != "none"
            if self.host != "process":
                written = (f"{name}={json.dumps(value)}" for name, value in settings.items())
                return f"game = 'known({', '.join(written)})'"
            return f"game = 'python(target=\"known.py:Game\", args={json.dumps(settings)})'"

        lines = [f"sandbox = {json.dumps(self.host == 'sandbox')}", *[game(1)] * (not self.suite)]
        lines += ['on_fault = "forfeit"'] * (self.faults == "forfeit")
        lines += [f"field = '{self.policy(2.5)}'"] * (self.format == "field")
        for name, scale in SCALES.items() if self.suite else ():
            high = 1 if self.scoring == "outcome" else 10 * scale
            lines += [f"[games.{name}]", game(scale), "low = 0", f"high = {high}"]
        for name in names:
            level = f"{LEVELS[name]}.{'{member}' if self.groups else 0}"
            lines += [f"[sides.{name}]", f"policy = '{self.policy(level)}'"]
            lines += ["members = [0, 2]"] * self.groups
        return "\n".join(lines)

    def play(self, names, **how):
        """`names` are the sides of the roster, in the order in which it lists them."""
        Path("roster.toml").write_text(self.roster(names))
        how["roster"], seeds = "roster.toml", range(8)
        gain = 0.05 if self.suite else 5 if self.scoring == "outcome" else 0.5
        if self.procedure == "match":
            sprt = (0, gain) if self.option == "sprt" else None
            return arena.match("best", "weak", seeds=seeds, sprt=sprt, **how)
        if self.procedure == "ladder":
            return arena.ladder("best", "weak", seeds=seeds, time=[5000, 9000], **how)
        if self.procedure == "tuning":
            vary = f"{'args.' * (self.host != 'worker')}level=2:6"
            return arena.tune("good", vary=vary, generations=2, population=4, games=2, **how)
        if self.procedure == "study":
            test = (
                f"sprt = [0, {gain}]"
                if self.option == "sprt"
                else 'gates = "mean(delta.score) > 0"'
            )
            menu = [name for name in names if name != "weak"]
            Path("study.toml").write_text(
                f'hypothesis = "Higher is better."\nroster = "{how.pop("roster")}"\n'
                f'baseline = "weak"\ncandidates = {json.dumps(menu)}\n'
                '[[stages]]\nseeds = "0:8"\nselect = "mean(score)"\n'
                f"halving = {json.dumps(self.scoring == 'points')}\n"
                f'[[stages]]\ncohort = "validation:32"\n{test}'
            )
            return arena.run_study("study.toml", **how)
        return arena.tournament(
            *["fair"] * (self.option == "gauntlet"),
            seeds=seeds,
            halving=self.procedure == "halving",
            gauntlet=self.option == "gauntlet",
            games_each=16 if self.option == "sample" else None,
            anchor="best=3000" if self.option == "anchor" else None,
            **how,
        )


EVERY = [Case(*values) for values in itertools.product(*FACTORS.values())]
EVERY = [case for case in EVERY if case.can_be_written]


def pairwise():
    """Cases in which every two values that can meet do, in a case that plays if they can."""
    every = sorted(random.Random(0).sample(EVERY, len(EVERY)), key=lambda case: case.cost)
    groups = {case: set(itertools.combinations(vars(case).items(), 2)) for case in every}
    chosen, covered = [], set()
    for cases in ([it for it in every if not it.refusal], [it for it in every if it.refusal]):
        wanted = set().union(*map(groups.get, cases)) - covered
        while wanted:
            chosen.append(max(cases, key=lambda case: len(groups[case] & wanted)))
            wanted -= groups[chosen[-1]]
            covered |= groups[chosen[-1]]
    return chosen


PAIRWISE = pairwise()
WIDER = [case for case in random.Random(1).sample(EVERY, 12) if case not in PAIRWISE]
CASES = [
    pytest.param(case, marks=[pytest.mark.slow] * (case in WIDER or case.cost > 1))
    for case in PAIRWISE + WIDER
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_case_is_refused_by_the_list_or_right_in_every_reader(case, install, sql, monkeypatch):
    Path("known.py").write_text(KNOWN)
    install("levels", KNOWN + HOOKS)
    if case.refusal:
        with pytest.raises(Refused) as refused:
            case.play(list(LEVELS))
        assert refused.value.refusal == case.refusal and not arena.runs().runs
        return
    result = case.play(list(LEVELS), workers=1)
    rows = list(arena.export())
    assert result.verdict.upper() in str(result)
    assert (arena.show() == result) != (case.option == "anchor")  # which is only a view
    assert_true_verdict(case, result)
    assert_true_games(case, rows)
    assert_the_views_agree(result, rows, sql)
    assert_the_leaderboards_agree(case, result, rows)
    assert_replays(rows)
    assert_plans(case, result)
    checked = arena.verify(sample=1)
    assert checked.passed and not any("verdict" in each for each in checked.skipped), checked
    again = interrupted_and_resumed(case, monkeypatch)
    assert again.verdict == result.verdict
    if result.verdict != "invalid":  # How far a failing side got depends on the workers.
        assert essence(arena.export(db="other.db")) == essence(rows)
        assert figures_of(again) == pytest.approx(figures_of(result), nan_ok=True)


def assert_true_verdict(case, result):
    if case.faults == "invalid" and case.procedure != "tuning":
        assert result.verdict == "invalid"
    elif case.procedure == "match":
        assert result.verdict in ("pass", "inconclusive")
    elif case.procedure == "study":
        assert result.verdict in ("pass", "inconclusive") and result.winner.label != "weak"
        assert result.winner.label == "best" or case.scoring == "outcome"
    else:
        assert result.verdict == "complete"
    if case.procedure in ("tournament", "halving"):
        ranked = {row.label: row.value for row in result.standings.policies if row.rank}
        assert ("weak" in ranked) <= (case.faults != "invalid")
        assert ranked["best"] == max(ranked.values()) or case.scoring == "outcome"
    if case.procedure == "tuning" and case.scoring == "points":
        [(start, tuned)] = result.parameters.values()
        assert start < tuned


def assert_true_games(case, rows):
    rules = {}
    exec(KNOWN, rules)
    for row in (each for each in rows if each["end"] != "forfeit"):
        scale = scale_of(row)
        game = rules["Game"](len(row["seats"]), case.scoring, False, scale).start(row["seed"])
        levels = list(row["actions"][0].values())
        for level, seat in zip(levels, row["seats"], strict=True):
            if seat["side"] in LEVELS:
                assert level == LEVELS[seat["side"]] + int(seat["member"] or 0) / 10
        game.play(dict(enumerate(levels)))
        assert [seat["score"] for seat in row["seats"]] == pytest.approx(game.scores)
    forfeits = {seat["side"] for row in rows for seat in row["seats"] if seat["forfeit"]}
    trapped = {it["side"] for row in rows for it in row["seats"] if row["seed"] % 4 == 0} & {"weak"}
    assert forfeits == (trapped if case.faults == "forfeit" else set())
    if case.procedure != "ladder":  # whose rungs share their seeds
        assert max(Counter(each[:3] for each in essence(rows)).values(), default=1) == 1


def scale_of(row):
    return int(re.search(r"scale\D+(\d+)", row["game"])[1])


def essence(rows):
    return sorted(
        (
            row["game"],
            row["seed"],
            *zip(*((it["fingerprint"], it["score"]) for it in row["seats"]), strict=True),
        )
        for row in rows
    )


def assert_the_views_agree(result, rows, sql):
    query = "SELECT run, game, seed, seat, side, member, score FROM run_games WHERE root = ?"
    exported = Counter(
        (row["run"], row["game"], row["seed"], at, seat["side"], seat["member"], seat["score"])
        for row in rows
        for at, seat in enumerate(row["seats"])
    )
    assert Counter(sql(query, result.run)) == exported
    assert sql("SELECT verdict FROM run_summary WHERE run = ?", result.run) == [(result.verdict,)]
    assert getattr(result, "games", len(rows)) == len(rows)


def assert_the_leaderboards_agree(case, result, rows):
    tables = arena.leaderboard(result.run).tables
    texts = {
        format: arena.leaderboard(result.run, format=format).text
        for format in ("table", "md", "csv", "json", "html", "tex")
    }
    listed = [row for table in tables for row in table.policies]
    values = [row.value for row in listed]
    assert [
        row["value"] for it in json.loads(texts["json"])["tables"] for row in it["policies"]
    ] == values
    assert [
        float(it["value"]) if it["value"] else None
        for it in csv.DictReader(io.StringIO(texts["csv"]))
        if not it["status"].startswith("dropped")
    ] == values
    for name in {row.label for row in listed if row.rank} & LEVELS.keys():
        assert all(name in text for text in texts.values())
    if any(row.value is not None for row in tables[-1].policies):
        assert "<svg" in arena.leaderboard(result.run, format="svg").text
    if getattr(result, "standings", None) and case.option != "anchor":
        assert tables[-1].policies == result.standings.policies
    if case.procedure in ("match", "tournament") and result.verdict != "invalid":
        assert {it.label: it.mean_score for it in listed} == pytest.approx(mean_scores(case, rows))


def mean_scores(case, rows):
    """Against one other side in several seats, only the seat that a side has alone counts."""
    scores = defaultdict(list)
    for row in rows:
        sides = [seat["side"] for seat in row["seats"]]
        scale = 10 * scale_of(row) if case.suite and case.scoring == "points" else 1
        for seat in (
            it for it in row["seats"] if it["role"] != "field" and sides.count(it["side"]) == 1
        ):
            scores[seat["side"]].append(seat["score"] / scale)
    return {side: np.mean(own) for side, own in scores.items()}


def assert_replays(rows):
    for row in rows[-1:]:
        policies = [seat["fingerprint"] for seat in row["seats"]]
        options = {"timeout": None, "memory": None, "db": None}
        for live in {False, row["end"] != "forfeit"}:
            game, _ = replay(row["run"], policies, str(row["seed"]), live=live, **options)
            assert game.scores == [seat["score"] for seat in row["seats"]]


def assert_plans(case, result):
    """Where every block has the same result, there is no spread to plan from."""
    try:
        plan = arena.plan(result.run, effect=0.1)
    except arena.InputError as error:
        has_none = case.scoring == "outcome" and "no spread" in str(error)
        assert has_none or result.verdict == "invalid", error
        return
    if plan.smallest_effect is None:  # Two runs a side can never pass.
        assert case.groups
        return
    assert plan.smallest_effect > 0
    if hasattr(result, "delta"):
        assert plan.spread == pytest.approx(result.delta.sd)


def interrupted_and_resumed(case, monkeypatch):
    """In another store, with the sides in another order, and with more workers."""
    add, calls = Games.add, itertools.count()

    def interrupt(games, selection, records):
        if records and next(calls) == 1:
            raise KeyboardInterrupt
        add(games, selection, records)

    names = ["good", "weak", "best", "fair"]
    with monkeypatch.context() as patch:
        patch.setattr(Games, "add", interrupt)
        try:
            case.play(names, workers=2, db="other.db")
        except KeyboardInterrupt:
            assert arena.show(db="other.db").verdict == "unfinished"
        else:
            assert case.faults == "invalid"  # and it ended before there was anything to interrupt
    return case.play(names, workers=2, db="other.db")


def figures_of(result):
    tables = [
        getattr(result, "standings", None),
        *(it.standings for it in getattr(result, "stages", [])),
    ]
    matches = [
        result,
        getattr(result, "held_out", None),
        *(it.match for it in getattr(result, "stages", [])),
    ]
    rows = (
        row
        for table in filter(None, tables)
        for row in sorted(table.policies, key=lambda it: it.label)
    )
    figures = [(row.value, row.lower, row.upper) for row in rows]
    figures += [(it.delta.mean, it.delta.lower) for it in matches if hasattr(it, "delta")]
    return [np.nan if each is None else each for each in itertools.chain(*figures)]
