"""Works out how an entry is built and run, from the names and a glance at the text of its files."""

from __future__ import annotations

import contextlib
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from arena.design.rosters.file import Language
from arena.design.rosters.uploads import MAIN, Tree, head_of
from arena.errors import InputError

_JAVA = "java -XX:+UseSerialGC -XX:-UsePerfData"  # which keeps its heap and its threads few
LANGUAGES = {
    "py": Language(run=f"{shlex.quote(sys.executable)} -B {{file}}"),
    "js": Language(run="node {file}"),
    "sh": Language(run="sh {file}"),
    "c": Language(build="cc -O2 -o bot {folder}/*.c -lm", run="./bot"),
    "cpp": Language(build="c++ -O2 -o bot {folder}/*.cpp", run="./bot"),
    "cc": Language(build="c++ -O2 -o bot {folder}/*.cc", run="./bot"),
    "rs": Language(build="rustc -O --edition 2021 --crate-name bot -o bot {file}", run="./bot"),
    "java": Language(
        build="find . -name '*.java' ! -path '*/test/*' -exec javac -encoding UTF-8 -d . {} +",
        run=f"{_JAVA} -cp . {{class}}",
    ),
    "jar": Language(run=f"{_JAVA} -jar {{file}}"),
}
MADE = Language(build="make", run="./bot")
_CARGO = Language(
    build="cargo install --quiet --offline --path . --root .built --target-dir .built"
    ' && set -- .built/bin/* && mv "$1" bot && rm -rf .built',
    run="./bot",
)
_MAINS = (MAIN, "main", "run")
_EXECUTABLE = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_ACTS = re.compile(
    rb"^(?:\s*(?:async\s+)?def\s+|from\s.*\bimport\s.*\b|(?=act\w*\s*=))act(?:_batch)?\b", re.M
)
_SUBCLASS = re.compile(rb"^class\s+\w+\(\w", re.MULTILINE)
_SAYS_READY = re.compile(rb"""["'](?:ready|uciok)\b""")
_C_MAIN = re.compile(rb"\bmain\s*\(")
_STARTS = {
    "py": re.compile(rb"__main__|\bstdin\b|\binput\("),
    "js": re.compile(rb"\bstdin\b|readFileSync\(0"),
    **dict.fromkeys(("c", "cpp", "cc", "rs", "java"), _C_MAIN),
}
_PACKAGE = re.compile(rb"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)
_CLASS_WITH_MAIN = re.compile(rb"^(?:\w+\s+)*class\s+(\w+)|\bvoid\s+main\s*\(", re.MULTILINE)


def is_executable(path: Path) -> bool:
    """By its content, since archives and Windows lose the permission or give it to everything."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return path.suffix != ".class" and file.read(4).startswith(_EXECUTABLE)
    return False


def language_of(name: str, path: Path, languages: Mapping[str, Language]) -> Language | None:
    known = languages.get(Path(name).suffix[1:].lower())
    return known or (Language(run="{file}") if is_executable(path) else None)


def policy_file(tree: Tree, languages: Mapping[str, Language]) -> str | None:
    """The Python file whose `act` plays, unless the entry is a program."""
    if "Makefile" in tree or "Cargo.toml" in tree:
        return None
    runnable = _runnable(tree, languages)
    texts = {name: head_of(tree[name]) for name in runnable if name.endswith(".py")}
    acting = [name for name, text in texts.items() if _ACTS.search(text)]
    main = next(iter(_named_main(runnable)), None)
    if main and main not in texts:
        return None
    if main and main not in acting and any(map(_SAYS_READY.search, texts.values())):
        return None
    if not (main and (main in acting or (acting and _SUBCLASS.search(texts[main])))):
        defining = [name for name in acting if b"def act" in texts[name]]
        subclassing = [name for name in texts if _SUBCLASS.search(texts[name])] if acting else []
        main = next((it[0] for it in (_called_agent(acting + subclassing), defining) if it), None)
        if len(defining) > 1 and not _called_agent(acting + subclassing):
            raise InputError(f"{' and '.join(defining[:2])} both define act. Call one bot.py.")
    text = texts[main] if main else b""
    is_program = _SAYS_READY.search(text) and (text.startswith(b"#!") or b"stdin" in text)
    return None if is_program else main


def commands_for(tree: Tree, languages: Mapping[str, Language]) -> Language:
    """With the names of its files filled in."""
    if "Makefile" in tree:
        return MADE
    if "Cargo.toml" in tree:
        return _CARGO
    main = _main_file(tree, languages)
    language = language_of(main, tree[main], languages)
    assert language
    holes = {"{file}": f"./{main}", "{folder}": f"./{Path(main).parent}".removesuffix("/.")}
    holes["{class}"] = _java_class(main, head_of(tree[main])) if main.endswith(".java") else ""

    def filled(command: str) -> str:
        return re.sub(
            "|".join(map(re.escape, holes)), lambda it: shlex.quote(holes[it[0]]), command
        )

    run = language.run
    if language is LANGUAGES["sh"] and b"bash" in head_of(tree[main]).partition(b"\n")[0]:
        run = "bash {file}"
    return Language(run=filled(run), build=language.build and filled(language.build))


def _runnable(tree: Tree, languages: Mapping[str, Language]) -> list[str]:
    """Those nearest the top. Source comes first, as an executable may be another machine's."""
    found = [it for it, path in tree.items() if path.is_file() and language_of(it, path, languages)]
    depth = min((name.count("/") for name in found), default=0)
    top = (name for name in found if name.count("/") == depth or name.endswith(".java"))
    return sorted(top, key=lambda name: (Path(name).suffix[1:].lower() not in languages, name))


def _named_main(names: list[str]) -> list[str]:
    return [name for main in _MAINS for name in names if Path(name).stem.lower() == main]


def _called_agent(names: list[str]) -> list[str]:
    return [name for name in names if re.search("agent|player|bot", Path(name).stem.lower())]


def _main_file(tree: Tree, languages: Mapping[str, Language]) -> str:
    def starts(name: str) -> bool:
        pattern = _STARTS.get(Path(name).suffix[1:])
        return pattern is None or bool(pattern.search(head_of(tree[name])))

    runnable = _runnable(tree, languages)
    starting = list(filter(starts, runnable))
    source = [name for name in starting if Path(name).suffix[1:] in languages]
    named = _named_main([it for it in runnable if it in starting or not it.endswith(".java")])
    for choices in (named[:1], runnable, source, starting):
        if len(choices) == 1:
            return choices[0]
    raise InputError(
        "Cannot tell what to run. Hand in a Makefile that makes `bot`, a Cargo.toml, or a main file"
        f" called {MAIN} with one of these suffixes: {', '.join(languages)}."
    )


def _java_class(name: str, text: bytes) -> str:
    """The last class at the top level that begins before the main method."""
    found = Path(name).stem
    for each in _CLASS_WITH_MAIN.finditer(text):
        if each[1] is None:
            break
        found = each[1].decode()
    package = _PACKAGE.search(text)
    return f"{package[1].decode()}.{found}" if package else found
