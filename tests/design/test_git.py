"""Sides from git: the revision's files exactly, and nothing in the clone changed."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest

import arena
from arena.design.rosters.git import from_git

BOT = """
from pathlib import Path
def act(position):
    assert Path("lib/version").read_bytes() == b"1\\n" and Path("link").is_symlink()
    return position.legal[0]
"""
SETTINGS = {
    "plain": {},
    "recursing": {"submodule.recurse": "true", "fetch.recurseSubmodules": "true"},
    "windows": {"core.autocrlf": "true", "core.symlinks": "false", "core.fileMode": "false"},
    "tuned": {"core.splitIndex": "true", "core.untrackedCache": "true", "gc.auto": "1"},
}


def git(folder, *words):
    subprocess.run(["git", "-C", folder, *words], check=True, capture_output=True)


def commit(folder, files):
    for name, text in files.items():
        Path(folder, name).write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "change")


def everything_in(folder):
    files = (each for each in Path(folder).rglob("*") if each.is_file())
    return {it: (hashlib.sha256(it.read_bytes()).digest(), it.stat().st_mtime_ns) for it in files}


def files_at(clone, revision):
    shutil.rmtree("copy", ignore_errors=True)
    from_git(Path(clone).absolute(), revision).write_to(copy := Path("copy").absolute())
    return {str(it.relative_to(copy)): it.read_text() for it in copy.rglob("*") if it.is_file()}


@pytest.fixture(autouse=True)
def engine(home, monkeypatch):
    """Its tag `old` has an earlier commit of its submodule than its work tree has."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    usual = {"user.name": "a", "user.email": "a@example.com", "protocol.file.allow": "always"}
    for key, value in (usual | {"uploadpack.allowFilter": "true"}).items():
        git(".", "config", "--global", key, value)
    for name in ("lib", "engine"):
        git(".", "init", "-b", "main", name)
    commit("lib", {"version": "1\n"})
    git("engine", "submodule", "add", str(home / "lib"), "lib")
    Path("engine/link").symlink_to("bot.py")
    commit("engine", {"bot.py": BOT})
    git("engine", "tag", "old")
    commit("engine/lib", {"version": "2\n"})
    commit("engine", {"bot.py": "broken"})


@pytest.mark.parametrize("settings", SETTINGS)
def test_a_match_changes_nothing_in_the_clone(write, settings):
    for key, value in SETTINGS[settings].items():
        git(".", "config", "--global", key, value)
    write("r.toml", 'max_moves = 2\n[sides.old]\ngit = "engine@old"\npolicy = "bot.py"')
    before = everything_in("engine")
    assert not arena.match("old", "lowest", roster="r.toml", cohort="probe:1", workers=1).failures
    assert everything_in("engine") == before


def test_every_kind_of_clone_gives_the_same_files_or_says_what_it_lacks(home):
    files = files_at("engine", "old")
    assert files["lib/version"] == "1\n" and files["bot.py"] == files["link"] == BOT
    git("engine", "worktree", "add", "../linked", "old")
    git("engine", "sparse-checkout", "set", "--no-cone", "/link")
    git("engine", "submodule", "deinit", "--force", "--all")
    assert files_at("linked", "old") == files_at("engine", "old") == files
    for option, cause in {
        "--bare": "bare clone has no submodules",
        "--depth=1": "unshallow",
        "--filter=blob:none": "partial clone",
    }.items():
        git(".", "clone", option, (home / "engine").as_uri(), name := option.strip("-")[:4])
        before = everything_in(name)
        with pytest.raises(arena.InputError, match=cause):
            files_at(name, "old")
        assert everything_in(name) == before


def test_files_in_lfs_are_filled_in():
    if shutil.which("git-lfs") is None:
        pytest.skip("git-lfs is not installed")
    git("engine", "lfs", "install", "--local")
    git("engine", "lfs", "track", "*.net")
    commit("engine", {"a.net": "weights"})
    assert files_at("engine", "main")["a.net"] == "weights"
    shutil.rmtree("engine/.git/lfs/objects")
    with pytest.raises(arena.InputError, match="git lfs fetch"):
        files_at("engine", "main")


def test_a_revision_means_what_it_does_to_git_and_is_never_guessed(home, write):
    git("engine", "branch", "me@home", "old")
    git(".", "clone", "-o", "upstream", "engine", "with@sign")
    shutil.copytree("engine/.git/modules", "with@sign/.git/modules")
    for revision in ("with@sign@me@home", "with@sign@main~1", "engine@main@{1}"):
        write("r.toml", f'max_moves = 2\n[sides.old]\ngit = "{revision}"\npolicy = "bot.py"')
        assert not arena.match("old", "lowest", roster="r.toml", cohort="probe:1").failures
    git("engine", "tag", "me@home", "main")
    Path("engine/inner").mkdir()
    for clone, revision, cause in [
        ("engine", "me@home", "heads/me@home or tags/me@home"),
        ("engine", "mian", "Did you mean 'main'"),
        ("engine/inner", "main", "not a clone, but the folder inner/"),
    ]:
        with pytest.raises(arena.InputError, match=cause):
            files_at(clone, revision)


def test_the_advice_for_a_shallow_submodule_works(home):
    git(
        "engine", "config", "-f", ".gitmodules", "submodule.lib.url", (home / "engine/lib").as_uri()
    )
    commit("engine", {})
    git(".", "clone", "--recurse-submodules", "--shallow-submodules", "engine", "other")
    with pytest.raises(arena.InputError, match="lacks commit") as refusal:
        files_at("other", "old")
    subprocess.run(str(refusal.value).partition("Run: ")[2], shell=True, check=True)
    assert files_at("other", "old")["lib/version"] == "1\n"
