"""A real engine, built from git at each commit that a bisection wants."""

import shutil
import subprocess
from pathlib import Path

import pytest

import arena

# It passes the protocol on to Stockfish, and stops each search at the nodes that it was built for.
SOURCE = r"""
#include <stdio.h>
#include <string.h>
int main(void) {
    FILE *search = popen("exec stockfish", "w");
    char line[8192];
    while (fgets(line, sizeof line, stdin)) {
        if (strncmp(line, "go", 2) == 0) fprintf(search, "go nodes %d\n", NODES);
        else fputs(line, search);
        fflush(search);
    }
    return pclose(search);
}
"""
ROSTER = """
game = 'chess(resign_score=400, draw_score=10)'
[sides.engine]
git = "engine"
build = "make engine"
policy = 'uci(command="./engine", depth=30, options={"Hash": 1})'
"""


@pytest.mark.slow
def test_the_commit_that_cut_the_search_short_is_found(stockfish, tmp_path, monkeypatch):
    if not shutil.which("cc"):
        pytest.skip("it needs a C compiler")
    monkeypatch.setenv("PATH", str(Path(stockfish).parent), prepend=":")
    monkeypatch.chdir(tmp_path)
    git = ["git", "-C", "engine", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    Path("engine").mkdir()
    subprocess.run([*git, "init", "-b", "main"], check=True)
    nodes = [1500, 1510, 1490, "a typo", 1520, 1505, 200, 210, 205, 215]
    for number, each in enumerate(nodes):
        Path("engine/engine.c").write_text(SOURCE.replace("NODES", str(each)))
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-m", f"change {number}"], check=True)
    Path("r.toml").write_text(ROSTER)
    result = arena.bisect("engine@..main", roster="r.toml", db="arena.db")
    assert (result.subject, result.evidence) == ("change 6", "confirmatory")
    assert arena.verify(db="arena.db").passed
