"""`arena check` finds each planted defect."""

import pytest

import arena
from arena.testing import assert_conforms


def statuses(spec, **options):
    return {each.check: each.status for each in arena.check(spec, **options).checks}


def failed(spec, **options):
    return [name for name, status in statuses(spec, **options).items() if status == "failed"]


@pytest.mark.parametrize("spec", ["fair_d2", "random", "fair", "drop7", "cvar"])
def test_bundled_components_conform(spec):
    assert_conforms(spec)


@pytest.mark.parametrize(
    ("body", "checks"),
    [
        ("return 0", ["legal actions"]),
        ("return p.legal[os.urandom(1)[0] % len(p.legal)]", ["repeatable", "no leaking state"]),
        ("self.n += 1; return p.legal[self.n % len(p.legal)]", ["no leaking state"]),
        ("budget.spend(500); return p.legal[0]", ["budget audit"]),
    ],
)
def test_defects_of_a_policy(bot, body, checks):
    spec = bot(f"import os\nclass Bot:\n n = 0\n def act(self, p, budget): {body}")
    assert failed(spec) == checks


@pytest.mark.parametrize(
    ("members", "checks"),
    [
        ("def value(self, p): return float('inf')", ["finite values"]),
        ("def value(self, p): self.n += 99; return self.n", ["no leaking state"]),
        ("symmetric = True\n def value(self, p): return 999.0 * p.heights[0]", ["mirror symmetry"]),
        (
            (
                "def value(self, p): return 999.0 * p.next\n def values(self, b): return 999.0 *"
                " b.rise"
            ),
            ["batch equals single"],
        ),
        ("def values(self, b): return 999.0 * (b.next - b.next.mean())", ["batch equals single"]),
    ],
)
def test_defects_of_an_evaluator(bot, members, checks):
    assert failed(bot(f"class Bot:\n n = 0\n {members}"))[:1] == checks


def test_a_negligible_spread_is_a_warning(bot):
    spec = bot("class Bot:\n def value(self, p): return 1 / (1 + max(p.heights))")
    assert statuses(spec)["scale"] == "warning"
    assert statuses(f"scaled(leaf={spec}, by=100000)")["scale"] == "ok"


@pytest.mark.slow
def test_a_failure_shows_in_the_status_and_in_the_helper(bot, cli):
    spec = bot("def Bot(position): return 9")
    assert cli.json("check", spec, status=1)["passed"] is False
    with pytest.raises(AssertionError, match=r"legal actions +failed"):
        assert_conforms(spec)


@pytest.mark.parametrize(
    ("members", "meant"),
    [
        ("determinstic = False\n def act(self, p): return p.legal[0]", "deterministic"),
        ("def rest(self, seat): pass\n def act(self, p): return p.legal[0]", "reset"),
        ("symetric = True\n def value(self, p): return 999.0 * p.next", "symmetric"),
    ],
)
def test_a_near_miss_of_an_optional_member_is_named(bot, members, meant):
    result = arena.check(bot(f"class Bot:\n {members}"))
    [warning] = [each.detail for each in result.checks if each.check == "spelling"]
    assert f"did you mean `{meant}`" in warning
