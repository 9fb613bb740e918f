"""The build: that the tests got the compiled one, and that it installs elsewhere."""

import itertools
import os
import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_every_compiled_module_is_built_from_its_present_source(cli):
    assert "(compiled)" in cli("--version").stdout
    patterns = (ROOT / "compiled-modules.txt").read_text().split()
    sources = [source for pattern in patterns for source in ROOT.glob(pattern)]
    assert ROOT / "arena/play/referee.py" in sources
    for source in sources:
        [extension] = source.parent.glob(f"{source.stem}.*.so")
        assert extension.stat().st_mtime >= source.stat().st_mtime, f"{source} is newer: run make"


def test_the_same_source_interpreted_plays_the_same_match(cli, games, home, monkeypatch):
    words = (
        "match",
        "fair_d1",
        "random",
        "--seeds",
        "0:4",
        "--work",
        100,
        "--gate",
        "mean(delta.score) > 0",
    )
    cli.json(*words)
    for source in (*ROOT.glob("arena/**/*.py"), *ROOT.glob("builtin_policies/**/*.py")):
        copy = home / "plain" / source.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.read_bytes())
    monkeypatch.setenv("PYTHONPATH", str(home / "plain"))
    assert "(interpreted)" in cli("--version").stdout
    cli(*words, "--db", "plain.db")
    assert games() == games(db="plain.db")


def test_with_no_compiler_the_build_says_what_to_do():
    done = run(
        sys.executable, "setup.py", "--version", cwd=ROOT, env=os.environ | {"CC": "no-such-cc"}
    )
    assert done.returncode != 0
    assert "build-essential" in done.stderr
    assert "ARENA_INTERPRETED=1" in done.stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="auditwheel is for Linux")
def test_a_repaired_wheel_from_the_sdist_does_the_main_jobs_with_no_compiler(home, monkeypatch):
    run("git", "clone", ROOT, "clone", check=True)
    built = run(sys.executable, "-m", "build", "--outdir", "dist", "clone")
    assert built.returncode == 0, built.stdout + built.stderr
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)  # for patchelf
    repaired = run(sys.executable, "-m", "auditwheel", "repair", *home.glob("dist/*.whl"))
    assert repaired.returncode == 0, repaired.stderr
    [wheel] = home.glob("wheelhouse/*manylinux*.whl")
    venv.create("env", with_pip=True)
    run("env/bin/pip", "install", wheel, check=True)
    done = run(home / "env/bin/python", ROOT / "tests/smoke.py")
    assert done.returncode == 0, done.stderr


def lowest_versions():
    """Every declared floor of Arena, its plugins and their users' extras, as a pin."""
    pins = set()
    for file in (ROOT / "pyproject.toml", *ROOT.glob("plugins/*/pyproject.toml")):
        project = tomllib.loads(file.read_text())["project"]
        extras = [
            it for name, it in project.get("optional-dependencies", {}).items() if name != "dev"
        ]
        for text in itertools.chain(project["dependencies"], *extras):
            if floor := re.match(r"([\w.\[\]-]+)>=([\d.]+)[^;]*(;.*)?", text):
                pins.add(f"{floor[1]}=={floor[2]}{floor[3] or ''}")
    return pins


@pytest.mark.slow
def test_the_main_jobs_run_on_the_lowest_declared_versions(environment, home, monkeypatch):
    python = environment(pip=True)
    pytest.importorskip("torch")
    old, pins = home / "old/site-packages", lowest_versions()
    # These keep the PyTorch that is installed, which is far too large to fetch again.
    learners = {it for it in pins if re.match("stable-baselines3|sb3", it)}
    for words in ([*pins - learners, "matplotlib", "pandas<3"], ["--no-deps", *learners]):
        done = run(python, "-m", "pip", "install", "-q", "--no-compile", "--target", old, *words)
        assert done.returncode == 0, done.stderr
    monkeypatch.setenv("PYTHONPATH", str(old))
    (command := python.with_name("arena")).write_text(f'#!/bin/sh\nexec {python} -Pm arena "$@"\n')
    command.chmod(0o755)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    for script in ("smoke.py", "smoke_of_plugins.py"):
        done = run(python, ROOT / "tests" / script)
        assert done.returncode == 0, done.stdout + done.stderr
