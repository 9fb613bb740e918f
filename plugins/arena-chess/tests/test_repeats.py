"""Games that repeat are not new evidence, and games that do not repeat are not reused."""

import shutil

import pytest

import arena


@pytest.mark.slow
def test_validation_takes_only_openings_that_no_probe_has_played():
    def openings(cohort):
        result = arena.match("a=random", "b=random", game="chess(plies=1)", cohort=cohort)
        return {row["opening"] for row in arena.export(result.run)}

    probed = openings("probe:12")
    assert probed.isdisjoint(openings("validation:4"))
    with pytest.raises(arena.InputError, match="unspent openings"):
        openings("validation:16")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "options"),
    [("toga2", {"Number of Threads": 4}), ("glaurung", {"Randomness": 10, "Threads": 1})],
)
def test_an_engine_s_randomness_is_found_by_playing(uci, engine, options, capfd):
    path = shutil.which(engine, path="/usr/games") or pytest.skip(f"{engine} is not installed")
    spec = uci(path, options={"OwnBook": False, **options}, depth=5)
    arena.match(spec, "random", game="chess", seeds=range(2), max_moves=40)
    assert "does not play the same game twice" in capfd.readouterr().err
