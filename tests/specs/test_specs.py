"""Specs: their syntax, their parameters and their fingerprints."""

import contextlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.plugin.registry import Registry
from arena.specs.labels import label_of
from arena.specs.resolve import Resolver
from arena.specs.syntax import Call, parse_spec

names = st.from_regex(r"x[a-z0-9_]{0,5}", fullmatch=True)
text = st.text(st.characters(exclude_categories=["Cs"]))
scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | text
)
terms = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(text, inner, max_size=3)
        | st.builds(Call, names, st.dictionaries(names, inner, max_size=3))
    ),
    max_leaves=8,
)


def fingerprint(spec, kind="policy"):
    return Resolver(Registry(), Path.cwd()).resolve(kind, spec).fingerprint


@given(names, st.dictionaries(names, terms, max_size=4))
def test_a_written_spec_parses_back(name, arguments):
    assert parse_spec(str(Call(name, arguments))) == Call(name, arguments)


@given(st.text("ab_-.()[]{}=:,'\"\\u 019ex+\n", max_size=30))
def test_any_text_parses_or_is_refused(text):
    with contextlib.suppress(arena.InputError):
        call = parse_spec(f"f({text})")
        assert parse_spec(str(call)) == call


def test_spellings_of_one_policy_agree():
    spellings = [
        "fair_d3",
        " Fair-D3 ",
        "fair_d2(depth=3)",
        "expectimax(depth=3, samples=5, leaf=fair, max_work=1000000, cache=40000)",
        "EXPECTIMAX(Max-Work=1e6, leaf=fair(height_load=-20.0), depth=0x3,)",
        "expectimax(leaf='fair(height_load=-20)')",
    ]
    assert len(set(map(fingerprint, spellings))) == 1
    assert fingerprint("fair_d3(leaf=fair(height_load=-21))") != fingerprint("fair_d3")


def test_the_fingerprint_scheme_is_pinned(write):
    """Stored games are found by these. If one changes, users lose their baselines."""
    write("bot.py", "import helper\n")
    write("helper.py", "K = 1\n")
    write("w.bin", "1")
    bot = 'python(target="bot.py:Bot", args={"k": [1, 2.5], "w": "w.bin"}, files=["w.bin"])'
    pins = [fingerprint("fair_d2"), fingerprint("drop7", "game"), fingerprint(bot)]
    assert [pin[:16] for pin in pins] == [
        "4bba404e83d7c5e6",
        "33e7bbb0c9f26ae7",
        "3a9b716ace9d775a",
    ]


def test_files_count_by_content_and_not_by_path(write):
    for name, content in {"a/w.bin": "1", "b/other.bin": "1", "c/w.bin": "2"}.items():
        write(name, content)
    same, moved, edited = (
        fingerprint(f'random(files=["{n}"])') for n in ("a/w.bin", "b/other.bin", "c/w.bin")
    )
    assert same == moved != edited


def test_a_command_covers_its_program_and_the_files_that_it_names(write):
    write("engine", "#!/bin/sh\n").chmod(0o755)
    files = {"engine": "#!/bin/sh\n#", "net.bin": "2", "main.py": "import part\n#", "part.py": "#"}
    for name in ("net.bin", "part.py"):
        write(name, "")
    write("main.py", "import part\n")
    seen = [fingerprint('d7p(command="./engine --net=net.bin main.py")')]
    for name, content in files.items():
        write(name, content)
        seen.append(fingerprint('d7p(command="./engine --net=net.bin main.py")'))
    assert len(set(seen)) == 5


def test_an_added_parameter_stays_out_at_its_neutral_value(install):
    plugin = """
        import arena

        @arena.revision({revision}, added={added})
        def thing(size: int = 1{more}): ...

        @arena.hookimpl
        def arena_policies():
            return {{"thing": thing}}
    """
    install("things", plugin.format(revision=1, added={}, more=""))
    before = fingerprint("thing")
    install("things", plugin.format(revision=1, added={"prune": 0}, more=", prune: int = 0"))
    assert fingerprint("thing") == fingerprint("thing(prune=0)") == before
    assert fingerprint("thing(prune=1)") != before
    install("things", plugin.format(revision=2, added={}, more=""))
    assert fingerprint("thing") != before


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("fair_d33", "Did you mean 'fair_d3'"),
        ("expectimax(dept=2)", "Did you mean 'depth'"),
        ("expectimax(depth=2.5)", "depth must be integer"),
        ("expectimax(depth=true)", "depth must be integer"),
        ("expectimax(depth=0)", ">= 1"),
        ("expectimax(depth=1e999)", "not a finite number"),
        ("expectimax(depth=2, depth=3)", "given twice"),
        ("expectimax(2)", "name=value"),
        ("expectimax(leaf=fiar)", "Did you mean 'fair'"),
        ("expectimax(leaf=3)", "leaf must be evaluator"),
        ("fair", "leaf=fair"),
        ("expectimax(depth=2", r"expected '\)'"),
        ("__import__('os').system('true')", "Malformed spec"),
        ("", "expected a name"),
        ("bots/mine.py", "No such file"),
        ("python", "needs the parameter target"),
        ('python(target="gone.py:Bot")', "No such file"),
        ('python(target="bot")', "a file and an object"),
        ('d7p(command="no-such-program")', "No such program"),
        ("f(a=" + "[" * 100, "nested deeper"),
        ("f" * 70_000, "65,536 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_spec_is_refused_with_its_fix(spec, message):
    with pytest.raises(arena.InputError, match=message):
        fingerprint(spec)


def test_labels_hold_no_absolute_paths(write, home):
    spaced = write(home / "my bots/a.py", "")
    assert label_of(f'Python( target="{spaced}:Bot" )') == 'python(target="a.py:Bot")'
    command = f"d7p(command=\"/usr/bin/env '{spaced}' --net=/data/n.bin bots/b.py\")"
    assert label_of(command) == 'd7p(command="env a.py --net=n.bin bots/b.py")'
