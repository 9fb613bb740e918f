import json
import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import textwrap
import time
import venv
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

import arena


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test runs in an empty folder, and so has a store of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARENA_DB", raising=False)
    return tmp_path


@pytest.fixture(autouse=True)
def first_seeds(request, monkeypatch):
    """Validation seeds come from the start of their pool, so that a test's games are the same."""
    if "random_seeds" not in request.keywords:
        monkeypatch.setattr("arena.seeds.ledger.secrets", SimpleNamespace(randbelow=lambda _: 0))


class Cli:
    """Runs `arena` as a real process."""

    def command(self, *words):
        return [sys.executable, "-Pm", "arena", *map(str, words)]

    def __call__(self, *words, status=0):
        done = subprocess.run(self.command(*words), capture_output=True, text=True, timeout=240)
        assert done.returncode == status, done.stdout + done.stderr
        if status == 2:
            assert "Traceback" not in done.stderr
        return done

    def json(self, *words, status=0):
        return json.loads(self(*words, "--json", status=status).stdout)

    def start(self, *words):
        pipe = subprocess.PIPE
        return subprocess.Popen(self.command(*words), stdout=pipe, stderr=pipe, text=True)


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture
def write():
    def write(name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def bot(write):
    """Writes a Python file, and returns the spec of its `Bot`."""

    def bot(source, name="bot.py", extra=""):
        write(name, source)
        return f'python(target="{name}:Bot"{extra})'

    return bot


@pytest.fixture
def install(home, write, monkeypatch):
    """Lays a module out as an installed distribution with an `arena` entry point."""
    site = home / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    names = []

    def install(name, source):
        names.append(name)
        write(
            site / f"{name}-1.0.dist-info/METADATA",
            f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        )
        write(site / f"{name}-1.0.dist-info/entry_points.txt", f"[arena]\n{name} = {name}\n")
        shutil.rmtree(site / "__pycache__", ignore_errors=True)
        sys.modules.pop(name, None)
        return write(site / f"{name}.py", source)

    yield install
    for name in names:
        sys.modules.pop(name, None)


@pytest.fixture
def toys(install):
    install("toys", Path(__file__).with_name("toys.py").read_text())


@pytest.fixture
def environment(home, monkeypatch):
    """Makes a virtual environment to install into, which borrows this one's libraries."""

    def environment(pip):
        venv.create("env")
        borrowed = home / "borrowed/site-packages"  # by which name Arena knows libraries
        borrowed.mkdir(parents=True)
        for each in Path(sysconfig.get_path("purelib")).iterdir():
            if pip or not each.name.startswith("pip"):
                (borrowed / each.name).symlink_to(each)
        packages = Path(sysconfig.get_path("purelib", vars={"base": home / "env"}))
        (packages / "borrowed.pth").write_text(f"import site; site.addsitedir({str(borrowed)!r})\n")
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        return home / "env/bin/python"

    return environment


@pytest.fixture
def sql():
    def sql(query, *parameters, db="arena.db"):
        with closing(sqlite3.connect(db)) as connection, connection:
            return connection.execute(query, parameters).fetchall()

    return sql


@pytest.fixture
def until():
    def until(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return result

    return until


@pytest.fixture
def games():
    """A run's games, without their timings."""

    def games(run=None, db=None):
        keys = ("fingerprint", "seed", "score", "moves", "work", "end", "actions")
        return [tuple(row[key] for key in keys) for row in arena.export(run, db=db)]

    return games


@pytest.fixture
def tables(install):
    install("tables", Path(__file__).with_name("tables.py").read_text())


@pytest.fixture
def bubblewrap():
    if shutil.which("bwrap") is None:
        pytest.skip("bubblewrap is not installed")


@pytest.fixture
def no_quiet_time(monkeypatch):
    """An entry that was written a moment ago counts as whole."""
    monkeypatch.setattr("arena.design.rosters.arrivals._QUIET_SECONDS", 0)


class Dask:
    """A real scheduler and its workers, on the loopback address."""

    def __init__(self, folder, workers):
        self.folder, self.processes = folder, []
        self._start("scheduler", "--port", "0")
        self.workers = [self.add_worker() for _ in range(workers)]

    def add_worker(self, *more, machine="", **variables):
        own = ("--nthreads", "1", "--no-nanny", "--local-directory", self.folder)
        return self._start("worker", *more, *own, ARENA_MACHINE=machine, **variables)

    def address(self):
        with suppress(OSError, ValueError):
            return json.loads((self.folder / "scheduler.json").read_text())["address"]

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, *words, **variables):
        local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        command = [
            sys.executable,
            "-m",
            "dask",
            *words,
            *local,
            "--scheduler-file",
            "scheduler.json",
        ]
        options = {"cwd": self.folder, "stderr": subprocess.DEVNULL, "env": os.environ | variables}
        self.processes.append(subprocess.Popen(command, **options))
        return self.processes[-1]


@pytest.fixture(scope="session")
def start_dask(tmp_path_factory):
    pytest.importorskip("distributed")
    return lambda workers: closing(Dask(tmp_path_factory.mktemp("dask"), workers))


@pytest.fixture
def dask(start_dask):
    with ExitStack() as stack:
        yield lambda workers: stack.enter_context(start_dask(workers))


@pytest.fixture
def browser():
    """Gives a function that opens a page. Any complaint of the browser's fails the test."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on the PATH")
    complaints, requests = [], []
    with sync_playwright() as playwright:
        flags = [
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
        ]
        program = playwright.chromium.launch(executable_path=chromium, args=flags)

        def open_page(address, **options):
            page = program.new_context(**options).new_page()
            page.on("console", lambda it: "400" in it.text or complaints.append(it.text))
            page.on("pageerror", lambda error: complaints.append(error))
            page.on("dialog", lambda dialog: complaints.append(dialog))
            page.on("request", lambda request: requests.append(request.url))
            page.goto(address)
            return page

        yield open_page
    assert complaints == []
    assert all(each.startswith(("file:", "http://127.0.0.1:")) for each in requests)


class Clone:
    """A real repository, with one commit for each call."""

    def __init__(self, folder):
        self.folder, self.commits = Path(folder).absolute(), []
        self.folder.mkdir()
        self.git("init", "-b", "main")

    def git(self, *words):
        who = ("-c", "user.name=a", "-c", "user.email=a@example.com")
        command = ["git", "-C", self.folder, *who, *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, subject, files):
        for name, text in files.items():
            (self.folder / name).write_text(textwrap.dedent(text))
        self.git("add", ".")
        self.git("commit", "--allow-empty", "-m", subject)
        self.commits.append(self.git("rev-parse", "HEAD"))
        return self.commits[-1]

    def bidding(self, *levels):
        """For the toys' games: a bot that bids about so much. None is one that cannot load."""
        for level in levels:
            count = len(self.commits)
            source = f"""
                import random
                class Bot:
                    def reset(self, seat):
                        self.random = random.Random(f"{{seat.stream}} {count}")
                    def act(self, observation):
                        return {level} + self.random.gauss(0, 1)
                """
            self.commit(f"change {count}", {"bot.py": "(" if level is None else source})
        return self.commits[-1]


@pytest.fixture
def clone(write):
    """The side `engine` of r.toml."""
    write("r.toml", 'game = "dice"\n[sides.engine]\ngit = "engine"\npolicy = "bot.py"\n')
    return Clone("engine")
