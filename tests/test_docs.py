"""The docs are true of the product."""

import re
from pathlib import Path

import click
import pytest

import arena
from arena.cli.main import arena as root_command

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def commands(group, path=("arena",)):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


@pytest.mark.slow
def test_the_tutorial_runs(environment, run_guide):
    printed = run_guide("guides/tutorial.md", environment(pip=True))
    matches = (ROOT / "docs/guides/tutorial.md").read_text().count("\narena match")
    assert printed.count("Verdict: PASS") == matches > 3
    assert "3 passed" in printed


def test_every_command_and_flag_is_documented_and_no_other():
    found = {
        name: each for name, each in commands(root_command) if not name.startswith("arena chess")
    }
    for name, command in found.items():
        assert command.help
        assert name in MANUAL
        for option in command.params:
            if isinstance(option, click.Option) and not option.hidden:
                assert any(re.search(rf"{flag}\b", MANUAL) for flag in option.opts), (
                    name,
                    option.opts,
                )
    for name, command in found.items():
        known = {
            "--help",
            *(flag for each in command.params for flag in each.opts + each.secondary_opts),
        }
        for line in re.findall(rf"^{name} [^#\n]*", MANUAL.replace("\\\n", ""), re.M):
            assert set(re.findall(r"(?<= )--[a-z-]+", re.sub(r"'.*?'", "", line))) <= known, line


def test_every_public_name_is_documented():
    for name in arena.__all__:
        assert getattr(arena, name)
        assert re.search(rf"(arena\.|`){name}\b", MANUAL), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]
