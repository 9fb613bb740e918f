"""What keeps a short match short. `benchmarks/startup.py` times it."""


def imported_by(done):
    return [line.split("|")[-1].strip() for line in done.stderr.splitlines()]


def test_a_short_match_imports_nothing_that_it_does_not_use(cli, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")  # The workers' output is shown too.
    imported = imported_by(cli("match", "lowest", "centre", "--workers", 1))
    assert imported.count("msgspec") == 2, "the command and its worker are both heard"
    assert {"scipy", "jinja2", "chess", "gymnasium"} & set(imported) == set()
    for only_in_the_command in ("numpy", "click.core", "importlib.metadata._meta"):
        assert imported.count(only_in_the_command) == 1
