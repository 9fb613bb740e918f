"""Each way of cheating by accident is refused or labelled."""

import pytest

import arena

pytestmark = pytest.mark.slow

START = 0x7D700000


@pytest.fixture(autouse=True)
def _toys(toys):
    pass


def match(candidate="bid(level=2)", **options):
    return arena.match(candidate, "bid", **{"game": "dice", "workers": 1} | options)


def seeds_of(result):
    return sorted({row["seed"] for row in arena.export(result.run)})


def test_validation_takes_the_next_unspent_seeds_and_a_repeat_takes_no_more():
    first = match(cohort="validation:20")
    assert (first.evidence, seeds_of(first)[0]) == ("confirmatory", START)
    assert match(cohort="validation:20") == first
    second = match("bid(level=3)", cohort="validation:20")
    assert seeds_of(second) == list(range(START + 20, START + 40))
    assert second.earlier_confirmations == [first.run]
    assert "1 earlier attempt to confirm" in str(second)


def test_new_gates_on_the_same_seeds_are_refused():
    first = match(seeds=range(START, START + 20))
    with pytest.raises(arena.InputError, match=f"played by run {first.run}.*validation:20"):
        match(seeds=range(START, START + 20), gates="mean(delta.score) > 0")
    assert len(arena.runs().runs) == 1


def test_a_renamed_or_overlapping_cohort_is_just_as_spent(cli):
    look = match(seeds=range(1000, 1020))
    assert look.evidence == "exploratory"
    for name, seeds in {"renamed": "1000:20", "overlapping": "1019:20", "clean": "2000:20"}.items():
        cli("cohorts", name, "--role", "validation", "--seeds", seeds, "--game", "dice")
    for name in ("renamed", "overlapping"):
        with pytest.raises(arena.InputError, match=look.run):
            match("bid(level=3)", cohort=name)
    assert match(cohort="clean").evidence == "confirmatory"
    spent = {
        each["name"]: each["spent"] for each in cli.json("cohorts", "--game", "dice")["cohorts"]
    }
    assert (spent["renamed"], spent["overlapping"], spent["validation"]) == (20, 1, 0)
    relabel = ("cohorts", "sneaky", "--role", "probe", "--seeds", f"{START}:8", "--game", "dice")
    assert "validation" in cli(*relabel, status=2).stderr


def test_training_seeds_never_confirm():
    trained = f"bid(level=2, trained={START})"
    with pytest.raises(arena.InputError, match="used to train"):
        match(trained, seeds=range(START, START + 20))
    assert seeds_of(match(trained, cohort="validation:20"))[0] == START + 100
    assert "was trained on" in match("bid(trained=5)", seeds=range(20)).evidence_reason


def test_unknown_training_seeds_are_said_to_be():
    assert "seeds of the candidate are unknown" in str(match("hill", cohort="validation:20"))


def test_a_second_attempt_is_exploratory():
    first = match("bid(level=2, exact=false)", cohort="validation:20")
    second = match("bid(level=2, exact=false)", cohort="validation:20", fresh=True)
    assert (second.evidence, first.run in second.evidence_reason) == ("exploratory", True)


def test_an_abandoned_run_still_spends_its_seeds(cli, until, sql):
    process = cli.start(
        "match", "bid(pause=9)", "bid", "--game", "dice", "--cohort", "validation:20"
    )
    until(lambda: arena.runs().runs)
    process.kill()
    process.communicate()
    [(first,)] = sql("SELECT first FROM run_seeds WHERE purpose = 'play'")
    with pytest.raises(arena.InputError, match="spent"):
        match(seeds=f"{first}:20")


def test_a_sequential_stop_frees_the_seeds_that_nobody_saw():
    first = match(cohort="validation:5000", sprt=(0, 1))
    assert seeds_of(match(cohort="validation:20"))[0] == START + first.pairs


def test_each_game_has_a_ledger_of_its_own():
    match(cohort="validation:20")
    assert seeds_of(match(cohort="validation:20", game="duel"))[0] == START
    assert seeds_of(match(cohort="validation:20", game="dice(noise=2)"))[0] == START + 20


def test_new_seeds_that_give_old_openings_are_not_fresh():
    match(game="duel(starts=30)", seeds=range(20))
    confirmed = match(game="duel(starts=30)", cohort="validation:10")
    assert sorted(seed % 30 for seed in seeds_of(confirmed)) == list(range(20, 30))
    with pytest.raises(arena.InputError, match="0 unspent openings"):
        match("bid(level=3)", game="duel(starts=30)", cohort="validation:10")


def test_a_round_file_is_known_in_any_list(shared):
    first, second = (f'"{shared}/drop7/rounds/gauntlet-0{each}.json"' for each in (1, 2))
    arena.match("lowest", "centre")
    seen = arena.match("lowest", "centre", game=f"drop7(rounds=[{first}])", seeds=[0])
    for rounds in (f"{first}, {second}", f"{second}, {first}"):
        with pytest.raises(arena.InputError, match="only 1 unspent"):
            arena.match("lowest", "centre", game=f"drop7(rounds=[{rounds}])", cohort="validation:2")
    assert seen.pairs == 1


def test_reports_count_the_candidates_tried():
    assert [match(f"bid(level={level})").candidates_tried for level in (1, 2, 3)] == [1, 2, 3]
    assert "3 candidates have been tried" in str(arena.show())
