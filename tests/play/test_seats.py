"""Games of any number of seats, in every format and scoring, through every command."""

import json
import shlex
from pathlib import Path

import pytest

import arena

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("tables")]
HIGH, LOW = "steady(level=2)", "steady(level=0)"
KINDS = [
    pytest.param(
        f"auction(seats={seats}, scoring={scoring}, swing=0.2)",
        field,
        games,
        id=f"{seats}-{scoring}-{games}",
    )
    for scoring in ("points", "outcome")
    for seats, field, games in ((1, [], 2), (2, [], 2), (3, [], 6), (4, ["steady", "random"], 16))
]


PENNIES = """
class Pennies:
    seats, scoring, score_range = 2, "points", (-10, 10)

    def start(self, seed):
        return Tosses()

class Tosses:
    end, to_act, scores, rounds = None, (0, 1), (0, 0), 0

    def observe(self, seat):
        return Seen(legal=[0, 1])

    def play(self, actions):
        gain = self.scores[0] + (1 if actions[0] == actions[1] else -1)
        self.scores, self.rounds = (gain, -gain), self.rounds + 1
        self.end = "done" if self.rounds == 10 else None
"""


def test_a_game_of_simultaneous_moves_plays_and_checks(install, bot):
    hooks = "@arena.hookimpl\ndef arena_games(): return {'pennies': Pennies}"
    install(
        "pennies", f"import arena\nfrom types import SimpleNamespace as Seen\n{PENNIES}\n{hooks}"
    )
    heads = bot("def Bot(seen): return 0")
    result = arena.match(heads, "random", game="pennies", seeds=range(20))
    assert (result.pairs, result.candidate.mean_score) == (20, -result.baseline.mean_score)
    for row in arena.export():
        gain = sum(1 if move[0] == move[1] else -1 for move in row["actions"])
        assert (row["moves"], [seat["score"] for seat in row["seats"]]) == (10, [gain, -gain])
    cheat = arena.match(bot("def Bot(seen): return 7", "cheat.py"), "random", game="pennies")
    assert "cheat.py" in cheat.failures[0].policy
    assert arena.check("pennies").passed and arena.verify().passed


@pytest.mark.parametrize(("game", "field", "games"), KINDS)
def test_a_match_its_test_its_plan_and_its_leaderboard(game, field, games):
    pairs = 400 if field else 200
    result = arena.match(HIGH, LOW, game=game, field=field, seeds=range(pairs), workers=1)
    rows, by_outcome = list(arena.export()), "outcome" in game
    assert (result.verdict, result.block_games, len(rows)) == ("pass", games, pairs * games)
    assert (result.elo is not None) == by_outcome
    for side, role in ((result.candidate, "candidate"), (result.baseline, "baseline")):
        held = ([it["score"] for it in row["seats"] if it["role"] == role] for row in rows)
        alone = [scores[0] for scores in held if len(scores) == 1]
        assert side.mean_score == pytest.approx(sum(alone) / len(alone))

    plan = arena.plan(effect=1, spread=0.5)
    assert plan.block_games == 2
    plan = arena.plan(result.run, effect=20, spread=0.5)
    assert (plan.unit, plan.games) == ("Elo" if by_outcome else "points", games * plan.pairs)

    board = arena.leaderboard(format="html")
    first, second = board.tables[0].policies
    assert (first.policy, board.tables[0].by) == (HIGH, "Elo" if by_outcome else "mean(score)")
    assert first.value > second.value and (
        by_outcome or first.value == pytest.approx(result.candidate.mean_score)
    )
    assert board.exhibits[0].highlights

    bounds = (0, 60) if by_outcome else (0, 1)
    tests = [
        arena.match(*sides, game=game, field=field, sprt=bounds, workers=2)
        for sides in ((HIGH, LOW), (LOW, HIGH))
    ]
    assert [each.verdict for each in tests] == ["pass", "fail"]
    assert len(list(arena.export())) == games * (tests[1].pairs + tests[1].repeats)
    assert arena.verify(sample=1, workers=1).passed


@pytest.mark.parametrize("field", [[], ["steady"]])
@pytest.mark.parametrize("scoring", ["points", "outcome"])
def test_studies_tuning_and_ladders(write, scoring, field):
    game = f"auction(scoring={scoring}, free=true, swing=0.2)"
    study = write(
        "study.toml",
        f"""
        hypothesis = "Bidding more wins."
        game = "{game}"
        field = {json.dumps(field)}
        baseline = "old=steady(level=0)"
        candidates = {{ spec = "steady(level={{x}})", grid = {{ x = [1, 3, 2] }} }}
        stages = [
            {{ cohort = "tune:20", select = "mean(score)" }},
            {{ cohort = "validation:200", gates = "lower(delta.score) > 0" }},
        ]
        """,
    )
    result = arena.run_study(study, workers=1)
    assert (result.verdict, result.winner.label) == ("pass", "level=3")
    assert str(result).count("steady(level=3)") == 1, result
    assert "level=3 against old" in str(result)
    common = {"game": game, "field": field, "workers": 1}
    tuned = arena.tune("steady", generations=2, population=6, games=16, **common)
    assert tuned.parameters["level"][1] > 1
    ladder = arena.ladder(HIGH, LOW, work=[10], seeds=range(8), trust_work=True, **common)
    assert [stage.match.delta.mean > 0 for stage in ladder.stages] == [True, True]
    assert arena.verify().passed


@pytest.mark.parametrize("scoring", ["points", "outcome"])
@pytest.mark.parametrize(("sides", "format"), [(2, "head to head"), (4, "tables"), (9, "tables")])
def test_a_tournament_ranks_any_number_of_sides(scoring, sides, format):
    specs = [f"steady(level={level / 2})" for level in range(sides)]
    game = f"auction(scoring={scoring}, free=true, noise=0.6, swing=0.2)"
    standings = arena.tournament(*specs, game=game, seeds=range(30)).standings
    assert standings.setting.format == format
    assert [row.policy for row in standings.policies][:3] == specs[::-1][:3]
    assert len({row.games for row in standings.policies}) == 1
    assert all(
        each.startswith(("Bounds allow", "Not all the possible")) for each in standings.warnings
    )


def test_points_rank_by_any_objective_and_say_when_the_opponents_differed():
    arena.tournament(HIGH, "steady", LOW, game="auction(seats=2)", gauntlet=True, seeds=range(9))
    [table] = arena.leaderboard(by="worst(bid)").tables
    assert [row.value for row in table.policies] == [2, 1, 0]
    assert any("Not all the possible" in each for each in arena.leaderboard().tables[0].warnings)


def test_unlike_fields_are_never_in_one_table():
    for field in (["self"], ["steady"], []):
        arena.match(HIGH, LOW, game="auction", field=field, seeds=range(4), workers=1)
    assert [it.setting.field for it in arena.leaderboard().tables] == [["self"], ["steady"], []]


def test_a_gate_reads_each_seat_s_own_metric():
    gates = ["mean(delta.bid) >= 2", "mean(candidate.total) <= 2", "mean(baseline.total) >= 4"]
    assert arena.match(HIGH, LOW, game="auction", gates=gates, seeds=range(3)).verdict == "pass"


def test_the_view_holds_every_seat_as_the_export_does(sql):
    arena.match(f"new={HIGH}", LOW, game="auction", seeds=range(3), work=9, trust_work=True)
    query = "SELECT policy, role, score, work, metrics FROM run_games ORDER BY seating, seed, seat"
    assert [(*row[:-1], json.loads(row[-1])) for row in sql(query)] == [
        (it["policy"], it["role"], pytest.approx(it["score"]), 9, it["metrics"] | {"total": total})
        for row in arena.export()
        for total in [row["total"]]
        for it in row["seats"]
    ]


def test_an_altered_seat_is_noticed(sql):
    arena.match(HIGH, LOW, game="auction", seeds=range(2))
    for (trigger,) in sql("SELECT name FROM sqlite_master WHERE type = 'trigger'"):
        sql(f"DROP TRIGGER {trigger}")
    sql("UPDATE games SET seats = json_set(seats, '$[2][2]', 5.0) WHERE seed = 1")
    assert sum(each.problem == "it has been altered" for each in arena.verify().problems) == 6


def test_a_replay_shows_every_seat(cli):
    arena.match(f"new={HIGH}", f"old={LOW}", game="auction(noise=0)", seeds=range(2))
    words = ("replay", "--policy", "old", "--policy", "new", "--policy", "old")
    replay = cli.json(*words)
    assert replay["policies"] == ["old", "new", "old"]
    assert replay["scores"] == pytest.approx([-2 / 3, 4 / 3, -2 / 3])
    assert "Seat 0 played 0, Seat 1 played 2, Seat 2 played 0" in cli(*words).stdout


def test_a_fault_in_the_last_seat_is_blamed_on_it_and_reproduces(cli):
    faulty = "steady(crashes_in=2)"
    assert not arena.check(faulty, game="auction").passed
    result = arena.tournament(HIGH, LOW, "steady", faulty, game="auction", seeds=range(3))
    [failure] = result.failures
    assert failure.policy == faulty
    assert [row.status for row in result.standings.policies] == [*["ranked"] * 3, "failed"]
    assert "not this seat" in cli(*shlex.split(failure.command)[1:], status=3).stdout
    in_field = arena.match(HIGH, LOW, game="auction", field=f"third={faulty}", seeds=range(3))
    assert (in_field.verdict, in_field.failures[0].policy) == ("invalid", "third")


def test_each_seat_gets_an_instance_of_its_own(bot):
    spec = bot("""
        class Bot:
            def reset(self, seat): self.seat = seat.index
            def act(self, observation): return int(observation.seat == self.seat)
    """)
    arena.match(spec, LOW, game="auction(seats=12)", field="self", seeds=range(2))
    assert next(arena.export())["total"] == 12


@pytest.mark.parametrize(
    ("member", "value", "message"),
    [
        ("seats", "0", "from 1 to 100 seats, not 0"),
        ("scoring", "'point'", "Did you mean 'points'"),
        ("score_range", "(3, 3)", "the lowest and the highest"),
        ("scores", "[0, 0]", r"scores \[0, 0\], but has seats = 3"),
        ("to_act", "[3]", "seat 3 to act, which does not exist"),
        ("to_act", "1", "not a list of seats"),
        ("to_act", "[]", "list each seat that moves"),
    ],
)
def test_a_game_that_is_sure_to_break_its_contract_is_refused(member, value, message, home):
    with pytest.raises(arena.InputError, match=message):
        arena.match(HIGH, LOW, game=f"broken(member={member}, value={json.dumps(value)})")
    assert not (home / "arena.db").exists()


@pytest.mark.parametrize(
    ("member", "value", "message"),
    [
        ("scores", "[0, 0, 51]", "outside its score_range of -50 to 50"),
        ("scores", "[0, 0, 0, 0]", "one number for each seat"),
        ("bids", "[1, 2]", "for the metric bid"),
    ],
)
def test_a_game_that_breaks_it_later_is_blamed(member, value, message):
    game = f"broken(member={member}, value={json.dumps(value)}, late=true)"
    [failure] = arena.match(HIGH, LOW, game=game, workers=1).failures[:1]
    assert failure.policy is None
    assert message in failure.message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": "auction(seats=1)", "field": "self"}, "one seat has no other"),
        ({"game": "auction", "field": "self", "gauntlet": True}, "play apart"),
    ],
)
def test_a_format_that_does_not_fit_is_refused(options, message):
    with pytest.raises(arena.InputError, match=message):
        arena.tournament(HIGH, LOW, **options)


def test_the_game_in_the_manual_plays(install):
    manual = (Path(__file__).parents[2] / "docs/reference/writing/game.md").read_text()
    source = manual.split("```python")[1]
    hooks = "@arena.hookimpl\ndef arena_games(): return {'guessing': Guessing}"
    imports = "import arena\nfrom types import SimpleNamespace"
    install("guessing", f"{imports}\n{source.split('```')[0]}\n{hooks}")
    arena.tournament("random", game="guessing", field="self", seeds=range(300))
    assert arena.leaderboard().tables[0].policies[0].value == pytest.approx(8 / 27, abs=0.02)
