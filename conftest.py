"""Fixtures for Arena's tests and its plugins' tests."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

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
