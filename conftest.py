"""Fixtures for Arena's tests and its plugins' tests."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import arena

ROOT = Path(__file__).parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference vectors beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the reference vectors in ../shared are absent")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where everything is installed, a skip would hide a test that never runs."""
    report = yield
    if report.skipped and os.environ.get("ARENA_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped, but ARENA_NO_SKIPS is set: {report.longrepr}"
    return report


@pytest.fixture
def run_guide(tmp_path):
    """Follows a page of the manual in an empty folder, and returns what its commands print.

    In order, each block with a title is saved as that file, and each `sh` block is run.
    """

    def run_guide(page, python=sys.executable):
        python = shlex.quote(str(python))
        script = f'set -e\narena() {{ {python} -Pm arena "$@"; }}\npython() {{ {python} "$@"; }}\n'
        script += 'pytest() { python -m pytest "$@"; }\n'
        blocks = r'```(\w+)(?: title="(.+?)")?\n(.*?)```'
        for language, title, text in re.findall(blocks, (ROOT / "docs" / page).read_text(), re.S):
            if title:
                script += f"mkdir -p \"$(dirname {title})\"\ncat > {title} <<'EOF'\n{text}EOF\n"
            elif language == "sh":
                script += text
        done = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run_guide


@pytest.fixture
def warm():
    """One worker for all the runs of a test."""
    with arena.warm_workers(1):
        yield
