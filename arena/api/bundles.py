"""One run as a zip that a reviewer can check: its store, its files, its libraries and its page."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from arena.api.opening import open_loader
from arena.design.loader import Loader
from arena.design.model import Design
from arena.design.runs import Run
from arena.errors import InputError
from arena.events import Caution
from arena.plugin.credentials import holds_credential, is_credential_file
from arena.report.files import refuse_foreign_suffix
from arena.report.publishing import require_folder
from arena.report.run_result import result_of
from arena.report.single_run import report_text
from arena.specs import frozen_files
from arena.specs.recipe import File, Recipe, under
from arena.specs.unlisted import path_in, version_of
from arena.store.documents import from_json
from arena.store.extract import extract
from arena.store.store import Store
from arena.textfile import PathLike, write_text

_LARGEST_TEXT = 2**20
_README = """\
# Arena run {run}

`report.html` is this run's page. To check it, work in this folder:

    python -m venv .venv && . .venv/bin/activate
    pip install -r requirements.txt    # and Arena with its plugins, which that file names
    arena verify --sample 2

That recomputes the registration's hash, replays every stored game by the rules, recomputes the
verdict, and has the policies play some games again. `arena show` prints the report, `arena replay`
shows a game, and `arena export` lists them all. Those commands run code from this folder, so use
them only on a bundle that you trust.

The bundle cannot show what else its author tried: it holds this run alone.
{lacking}
{report}"""


def bundle(run: str | None = None, *, output: PathLike, db: PathLike | None = None) -> list[str]:
    """Write a finished run as a zip: by default the latest. Returns what could not be put in it."""
    refuse_foreign_suffix(output, ["zip"])
    require_folder(output)
    with (
        open_loader(db) as loader,
        loader.store.reading(),
        tempfile.TemporaryDirectory() as scratch,
    ):
        store, folder = loader.store, Path(scratch)
        root = Run.load(store, store.runs.get(store.runs.find(run).root))
        if root.verdict() is None:
            raise InputError(f"Run {root.row.name} is unfinished. Let it end first.")
        if Path(output).exists() and not zipfile.is_zipfile(output):
            raise InputError(f"{output} exists, and is no zip. Name another file.")
        runs = list(_with_steps(root))
        with contextlib.closing(Store(folder / "arena.db", lambda _: None)) as own:
            holders = [it for it in runs if it.parts == [it]]
            games = [
                it.selection(each, len(it.seeds_used())) for it in holders for each in it.lineups
            ]
            extract(store, own, root.row.id, games)
            lacking = list(dict.fromkeys(_copy_files(loader, runs, own)))
        for text in lacking:
            loader.emit(Caution(f"The bundle lacks {text}"))
        _write_papers(loader, root, runs, lacking, folder)
        _zip(folder, Path(output))
    return lacking


def _with_steps(run: Run) -> Iterator[Run]:
    yield run
    for child in run.children():
        yield from _with_steps(child)


def _copy_files(loader: Loader, runs: list[Run], own: Store) -> Iterator[str]:
    """Each goes where `Run.located` looks after a move. Yields those that cannot be had."""
    store, done = loader.store, set[object]()
    for row in own.frozen():
        recipe = from_json(row.recipe, Recipe)
        yield from _copy(store, own, recipe, recipe, frozen=True)
    for run in runs:
        for registered, located in zip(_recipes(run.design), _recipes(run.located()), strict=True):
            if registered.located not in done and registered.all_files():
                done.add(registered.located)
                yield from _copy(store, own, registered, located)


def _recipes(design: Design) -> list[Recipe]:
    games = [part.game.recipe for part in design.parts]
    return [*games, *(it.recipe for part in design.parts for it in part.components)]


def _copy(
    store: Store, own: Store, registered: Recipe, located: Recipe, frozen: bool = False
) -> Iterator[str]:
    """A file is taken from where it now lies, or else from a copy that the store has kept."""
    homes = [frozen_files.home_of(registered, it.frozen_folder) for it in (store, own)]
    is_a_copy = not frozen and all(
        Path(it.path).is_relative_to(store.frozen_folder) for it in located.all_files()
    )

    def place_of(path: str, now: str) -> Path:
        if is_a_copy:
            return own.frozen_folder / os.path.relpath(now, store.frozen_folder)
        return Path(under(homes[1], path))

    for part, now in zip(registered.parts(), located.parts(), strict=True):
        if not is_a_copy or Path(now.cwd).is_relative_to(store.frozen_folder):
            place_of(part.cwd, now.cwd).mkdir(parents=True, exist_ok=True)
    for file, here in zip(registered.all_files(), located.all_files(), strict=True):
        options = (
            it
            for it in (here.path, under(homes[0], file.path))
            if File(it, file.sha256).unchanged()
        )
        name = Path(*Path(file.path).parts[-4:])
        if (source := next(options, None)) is None:
            yield f"{name}, which has changed or gone since the run."
        elif _is_private(source):
            yield f"{name}, which holds a credential."
        else:
            _place(source, place_of(file.path, here.path))
    for row in (it for it in store.inputs.files_of(registered.fingerprint) if it.kind == "file"):
        was, now_at = (path_in(each, row.name) for each in (registered, located))
        is_beside = not (is_a_copy or Path(row.name).is_absolute())
        if is_beside and version_of(now_at) == row.version and not _is_private(now_at):
            _place(now_at, place_of(was, now_at))


def _is_private(path: str) -> bool:
    """A large file is weights, whose bytes could look like anything."""
    file = Path(path)
    is_small = file.stat().st_size < _LARGEST_TEXT
    return is_credential_file(file.name) or (is_small and holds_credential(file.read_bytes()))


def _place(source: str, target: Path) -> None:
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)


def _write_papers(
    loader: Loader, root: Run, runs: list[Run], lacking: list[str], folder: Path
) -> None:
    result = result_of(root, loader.resolver)
    missing = "".join(f"\nIt lacks {each}" for each in lacking) + "\n" * bool(lacking)
    readme = _README.format(
        run=root.row.name, lacking=missing, report=report_text(loader, result, "md")
    )
    write_text(folder / "README.md", [readme])
    write_text(folder / "report.html", [report_text(loader, result, "html")])
    write_text(folder / "requirements.txt", (f"{each}\n" for each in _requirements(loader, runs)))


def _requirements(loader: Loader, runs: list[Run]) -> Iterator[str]:
    """The libraries that its games loaded, at the versions that they had then."""
    rows = (
        it for run in runs for each in run.lineups for it in loader.store.inputs.of_lineup(each.id)
    )
    versions = {row.name: row.version for row in rows if row.kind == "library"}
    entries = {part.entry for run in runs for it in _recipes(run.design) for part in it.parts()}
    plugins = {it.distribution: it.version for it in loader.registry.plugins if it.entry in entries}
    plugins.setdefault("probe-arena", metadata.version("probe-arena"))
    yield f"# Played with Python {versions.pop('python', 'of an unknown version')}."
    yield "# Install these as Arena's README says:"
    yield from (f"#   {name}=={version}" for name, version in sorted(plugins.items()))
    owners = metadata.packages_distributions()
    pins = {
        (it, version) for module, version in versions.items() for it in owners.get(module, [])[:1]
    }
    ours = {each.distribution for each in loader.registry.plugins}
    yield from (
        f"{name}=={version.partition('+')[0]}"
        for name, version in sorted(pins)
        if name not in ours and " " not in version
    )


def _zip(folder: Path, output: Path) -> None:
    """An old file stays whole until the new one is complete."""
    draft = output.with_name(f".{output.name}.{os.getpid()}.tmp")
    try:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for path in sorted(folder.rglob("*")):
                archive.write(path, path.relative_to(folder))
        draft.replace(output)
    except OSError as error:
        raise InputError(
            f"Cannot write {output}: {error.strerror}. Check its folder and the disk."
        ) from None
    finally:
        draft.unlink(missing_ok=True)
