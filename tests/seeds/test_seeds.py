"""Lists of seeds, and files of them as people save them."""

import contextlib
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.seeds.files import parse_seeds
from arena.seeds.ranges import Seeds

spans = st.lists(st.tuples(st.integers(0, 60), st.integers(1, 9)), max_size=5).map(Seeds.of)


def read(content):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "seeds.csv").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return parse_seeds("seeds.csv", Path(folder)).array().tolist()


@given(spans, spans, st.integers(1, 20))
def test_spans_behave_as_lists_of_seeds(one, other, count):
    seeds, others = one.array().tolist(), set(other.array().tolist())
    assert (one - other).array().tolist() == [seed for seed in seeds if seed not in others]
    assert (one & other).array().tolist() == [seed for seed in seeds if seed in others]
    assert (one | other).array().tolist() == sorted(others.union(seeds))
    assert one.head(count).array().tolist() == seeds[:count]


@pytest.mark.parametrize(
    "content",
    [
        "1050411008\n7\n255\n",
        "\ufeff1050411008\r\n7\r\n\r\n255",
        "1050411008\r7\r255\r".encode("utf-16"),
        "# mine\n0x3E9C0000  # the first\n007\n0XFF\n",
        "seed\n1050411008\n7\n255\n",
        "1050411008, 7, 255",
        "1.050411008E+09\n7\n255",
        "1050411008;7;255;\n",
        "1050411008 7\t\n255",
        "[1050411008, 7, 255]",
        "0X3E9C0000, 0x7; 0xFF",
        'seed,note\n1050411008,"two\nlines, #1"\n7,"a 6 inch disc\n255,plain # a comment\n',
        'sep=;\nMy cohort;;\n\n"Id";"Seed";"Score"\n1;1050411008;3,5\n2;7;4\n3;255;5\n;;\n',
        ",seed\n0,1050411008\n1,7\n2,255\n",
        'seed\n"1,050,411,008"\n7.0\n255\n',
        "Graines tirées\n1050411008\n7\n255\n".encode("cp1252"),
    ],
)
def test_a_file_reads_like_a_clean_one(content):
    assert read(content) == [1050411008, 7, 255]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\n2\n0x2\n", "duplicate seeds: 2"),
        ("seed\n", "no seeds"),
        ("1\nfoo\n3\n", "line 2: 'foo' is not a seed"),
        ("12x45\n3\n", "line 1"),
        ("A51D1000\n3\n", "line 1"),
        ("1\n-2\n", "line 2"),
        ("seed\nabout 5\n3\n", "line 2"),
        ("NaN\n3\n", "line 1"),
        ("seed,note\n#N/A,a\n3,b\n", "line 2: '#N/A' is not a seed"),
        ("seed;note\n3;a\n#DIV/0!;b\n", "line 3"),
        ("id,seed\n1,5\n2,6\nTotal,11\n", "line 4: this row sums"),
        ("1\n2.5\n", "line 2"),
        ("seed\n1.05041E+09\n", "spreadsheet has rounded"),
        ("seed\n1\n#VALUE!\n", "line 3"),
        ("1,050,411\n1,050,412\n", "one seed or several"),
        ("id,score\n1,2\n", "Name one of them `seed`"),
        ("0:20000000", "over the limit"),
        (b"PK\x03\x04", "holds no seeds"),
    ],
)
def test_a_doubtful_file_is_refused(content, message):
    with pytest.raises(arena.InputError, match=message):
        read(content)


@given(
    st.lists(st.integers(1000, 2**62), min_size=1, max_size=8, unique=True),
    st.sampled_from(["\n", "\r\n", ",", ";", ", ", "\t", " "]),
    st.sampled_from([str, hex]),
)
def test_any_list_reads_back_in_order(seeds, separator, spell):
    assert read(separator.join(map(spell, seeds))) == seeds


@given(st.text('0123x:,;"# \n\t.-seed', max_size=20))
def test_any_text_gives_distinct_seeds_or_is_refused(text):
    with contextlib.suppress(arena.InputError):
        seeds = read(text)
        assert len(set(seeds)) == len(seeds) > 0
