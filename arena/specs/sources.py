"""Finds the files behind a component: data, programs, and Python source with its local imports."""

from __future__ import annotations

import ast
import functools
import os
import shlex
import shutil
import sys
import sysconfig
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from msgspec.structs import replace

from arena.errors import InputError, suggest
from arena.specs.recipe import Argv, File, Files, Recipe, Value

MAX_FOLDER_FILES = 20_000
_SYSTEM_FOLDERS = (
    "/proc/",
    "/sys/",
    "/dev/",
    "/etc/",
    "/lib/",
    "/lib64/",
    "/usr/lib/",
    "/usr/share/",
    "/System/",  # These two are macOS's.
    "/private/etc/",
)
_NEVER_READ = (".git", "__pycache__", ".DS_Store")


def absolute(text: str, base: Path) -> Path:
    """Symbolic links stay: the `python` of a virtual environment is one."""
    return Path(os.path.normpath(base / os.path.expanduser(text)))  # noqa: PTH111


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises on over-long names


def is_library(path: str | Path) -> bool:
    """Whether a module belongs to Python or to an installed package, and so is not local."""
    path = Path(path)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    if installed or path.is_relative_to(sysconfig.get_path("stdlib")):
        return True
    return f"{path}/".startswith(_installed_on(os.environ.get("PYTHONPATH", "")))


@functools.cache
def _installed_on(search_path: str) -> tuple[str, ...]:
    """What `pip install --target` has put in these folders, each with a slash after it."""
    folders = [absolute(each, Path.cwd()) for each in search_path.split(os.pathsep) if each]
    tops = {
        folder / line.partition(",")[0].partition("/")[0]
        for folder in folders
        for record in folder.glob("*.dist-info/RECORD")
        for line in record.read_text(encoding="utf-8").split()
    }
    return tuple(f"{each}/" for each in tops)


def is_system_file(path: str) -> bool:
    """Whether a file belongs to the machine, or is a cache or a setting in the home folder."""
    installed = Path(path).parent.suffix in (".dist-info", ".egg-info")
    return installed or path.startswith((*_SYSTEM_FOLDERS, f"{sys.prefix}/", f"{Path.home()}/."))


def missing(path: Path) -> InputError:
    siblings = [each.name for each in path.parent.iterdir()] if os.path.isdir(path.parent) else []  # noqa: PTH112
    hint = suggest(path.name, siblings)
    return InputError(f"No such file: {path}. {hint if hint[0] == 'D' else 'Check the path.'}")


def named_files(path: Path) -> Files:
    """A file or folder that must exist. A Python file brings its local imports."""
    if is_file(path):
        return (
            python_files(path, [])
            if path.suffix == ".py"
            else Files(str(path), {"": File.at(path)})
        )
    if not os.path.isdir(path):  # noqa: PTH112
        raise missing(path)
    return Files(str(path), {name: File.at(each) for name, each in files_under(path).items()})


def files_under(
    folder: Path,
    *,
    hidden: bool = True,
    confined: bool = False,
    leave_out: Callable[[Path], bool] = lambda path: False,
    empty_folders: bool = False,
) -> dict[str, Path]:
    """By relative name. If `confined`, without whatever a link brings in from outside."""
    inside = folder.resolve()

    def wanted(path: Path) -> bool:
        stray = confined and not Path(os.path.realpath(path)).is_relative_to(inside)
        return not (stray or leave_out(path))

    found = _tree(folder, hidden, wanted, empty_folders)
    return {str(each.relative_to(folder)): each for each in found}


def mentioned(text: str, base: Path, listed: Collection[str] = ()) -> Value:
    """Free text, as `Files` if it names a file or a `listed` folder, alone or after `option=`.

    Other folders are left alone: they may be for output, or hold terabytes of tablebases.
    """
    option, equals, rest = text.partition("=")
    for prefix, name in (("", text), (option + equals, rest)):
        if name and (is_file(path := absolute(name, base)) or str(path) in listed):
            word = "" if "/" in name or "." in name else name
            return replace(named_files(path), prefix=prefix, word=word)
    return text


def unlisted_folders(recipe: Recipe) -> list[str]:
    """Text in a recipe that names a folder with something in it, which its fingerprint misses."""
    return [
        name
        for part in recipe.parts()
        for text in part.free_text()
        if (name := text.rpartition("=")[2]).strip("./")
        and os.path.isdir(folder := absolute(name, Path(part.cwd)))  # noqa: PTH112
        and any(folder.glob("*"))
    ]


def command(text: str, base: Path, listed: Collection[str] = ()) -> Argv:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise InputError(f"Cannot split the command {text!r}: {error}.") from None
    if not words:
        raise InputError("The command is empty. Name a program.")
    items: list[Value] = [_program(words[0], text, base)]
    for previous, word in zip(words, words[1:], strict=False):  # noqa: RUF007
        module = locate(word, [base]) if previous == "-m" else None
        if module and not is_library(module):
            main = module.with_name("__main__.py") if module.stem == "__init__" else module
            items.append(replace(python_files(main, [base]), word=word))
        else:
            items.append(mentioned(word, base, listed))
    return Argv(items)


def _program(word: str, text: str, base: Path) -> Files:
    # As in a shell, a bare name never means a file in the current folder.
    found = str(absolute(word, base)) if "/" in word else shutil.which(word)
    if found is None or not is_file(Path(found)):
        if " " in text and is_file(absolute(text, base)):
            hint = f"A path with spaces needs quotes of its own: \"'{text}'\"."
        elif found:
            raise missing(Path(found))
        elif is_file(base / word):
            hint = f"Write ./{word} for the file in this folder."
        else:
            hint = "Install it, or give its path."
        raise InputError(f"No such program: {word}. {hint}")
    path = absolute(found, Path.cwd())
    if not os.access(path, os.X_OK):
        raise InputError(f"{path} is not executable. Run: chmod +x {shlex.quote(str(path))}")
    return replace(named_files(path), installed="/" not in word or path.parent.name == "bin")


def package_files(modules: Sequence[str]) -> Files:
    """The source of the top-level packages that hold `modules`."""
    tops = sorted({module.split(":")[0].split(".")[0] for module in modules})
    found = [path for top in tops if (path := locate(top, []))]
    if not found:
        raise InputError(f"Cannot find the source of {tops[0]}. Declare an `arena.revision`.")
    members: dict[str, File] = {}
    roots: list[str] = []
    for path in found:
        files = python_files(path, [], whole_package=True)
        members |= files.members
        roots += files.roots
    return Files(str(found[0]), members, installed=True, roots=tuple(dict.fromkeys(roots)))


def python_files(path: Path, search: list[Path], whole_package: bool = False) -> Files:
    """A Python file and every local module that it imports, found without running anything."""
    root = root_of(path)
    roots = [
        each
        for each in dict.fromkeys([root, path.parent, *_behind_link(path), *search])
        if not is_library(each)
    ]
    whole = (whole_package or is_library(path)) and root != path.parent
    pending = list(_tree(root / path.relative_to(root).parts[0])) if whole else [path]
    pending += _initialisers(path, root)
    seen: dict[Path, None] = {}
    while pending:
        if (file := pending.pop()) not in seen:
            seen[file] = None
            if file.suffix == ".py" and not is_library(file):
                pending += _imports(file, roots)
    members = {}
    roots = list(dict.fromkeys([root, *roots]))
    for file in sorted(seen):
        if not any(file.is_relative_to(each) for each in roots):
            roots.append(root_of(file))
        home = next(each for each in roots if file.is_relative_to(each))
        name = "" if file == path and not whole_package else str(file.relative_to(home))
        while name in members:  # the same module name under two roots
            name += "'"
        members[name] = File.at(file)
    return Files(str(path), members, roots=tuple(map(str, roots)))


def _behind_link(path: Path) -> list[Path]:
    """Python looks for a script's modules beside the file that a link leads to."""
    return [path.resolve().parent] if path.is_symlink() else []


def root_of(path: Path) -> Path:
    """The folder from which a module imports under its full name."""
    folder = path.parent
    while is_file(folder / "__init__.py") and folder.name.isidentifier():
        folder = folder.parent
    return folder


def locate(module: str, roots: Sequence[Path], search_installed: bool = True) -> Path | None:
    """The file of a module, without importing it or its parents."""
    top, *rest = module.split(".")
    if not all(part.isidentifier() for part in (top, *rest)):
        return None
    PathFinder.invalidate_caches()
    spec = PathFinder.find_spec(top, [str(root) for root in roots])
    if search_installed and (spec is None or spec.origin is None):
        try:
            spec = find_spec(top) or spec
        except (ImportError, ValueError):
            return None
    for part in rest:
        folders = spec and spec.submodule_search_locations
        spec = PathFinder.find_spec(part, list(folders)) if folders else None
    return Path(spec.origin) if spec and spec.origin and spec.has_location else None


def _imports(file: Path, roots: list[Path]) -> Iterator[Path]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError, OSError):
        return  # Loading it will give the better message.
    for node in ast.walk(tree):
        level = node.level if isinstance(node, ast.ImportFrom) else 0
        for module in _modules_named(node):
            if level:
                found = locate(module, file.parents[level - 1 : level], search_installed=False)
            elif (top := module.split(".")[0]) == "arena":
                continue
            else:
                found = locate(module, roots, top not in sys.stdlib_module_names)
            if found and not is_library(found):
                yield found
                yield from _initialisers(found, root_of(found))


def _modules_named(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        parent = [node.module] if node.module else []
        return parent + [".".join([*parent, alias.name]) for alias in node.names]
    if isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
        dynamic = ast.unparse(node.func).endswith(("import_module", "__import__"))
        return [str(node.args[0].value)] if dynamic else []
    return []


def _initialisers(path: Path, root: Path) -> list[Path]:
    return [folder / "__init__.py" for folder in path.parents if root in folder.parents]


def _tree(
    top: Path,
    hidden: bool = False,
    keep: Callable[[Path], bool] = bool,
    empty_folders: bool = False,
) -> Iterator[Path]:
    """Every file under a folder, by every link that is not a loop."""

    def wanted(names: list[str]) -> list[str]:
        shown = (it for it in names if it not in _NEVER_READ and (hidden or it[0] != "."))
        return sorted(name for name in shown if keep(Path(folder, name)))

    count = 0
    for folder, folders, names in os.walk(top, followlinks=True):
        above = (each for each in Path(folder).parents if each.is_relative_to(top))
        if any(map(Path(folder).samefile, above)):
            folders.clear()
            continue
        folders[:] = wanted(folders)
        files = list(filter(is_file, (Path(folder, name) for name in wanted(names))))
        if (count := count + (len(files) or 1)) > MAX_FOLDER_FILES:
            raise InputError(f"{top} holds over {MAX_FOLDER_FILES:,} files. Name fewer.")
        is_empty = empty_folders and not (files or folders) and Path(folder) != top
        yield from [Path(folder)] if is_empty else files
