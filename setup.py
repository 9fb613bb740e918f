"""Compile the modules named in compiled-modules.txt with mypyc, and the two C kernels."""

import os
import shlex
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from setuptools import Extension, setup

NO_COMPILER = """
Arena compiles its core, and `{compiler}` could not compile a file that includes Python.h.

Install a C compiler and Python's headers:
    Debian, Ubuntu    apt-get install build-essential python3-dev
    Fedora            dnf install gcc python3-devel
    macOS             xcode-select --install

Or set ARENA_INTERPRETED=1 and install again: the same games, about a hundred times slower.
"""

C_FLAGS = [
    # Fused multiply-add changes the last bit of a sum, and with it whole games.
    "-ffp-contract=off",
    # mypyc's error paths make a one-line function look too big to inline. Clang ignores these.
    "-finline-limit=600",
    "--param=inline-unit-growth=200",
    # Packing a tuple's words into vector registers, just after storing them singly, stalls.
    "-fno-tree-slp-vectorize",
]
# Every error path in mypyc's C calls this function. Unless told that it is rare, the compiler takes
# each bounds check for a coin toss, and so stops optimising whatever comes after a few of them.
COLD_ERRORS = """
struct _object;
__attribute__((cold)) void CPy_AddTraceback(const char *, const char *, int, struct _object *);
"""
POLICIES = Path("builtin_policies")
# Without the last two, which change no result, loops that clip floats are not vectorised and a
# square root is a call.
KERNEL_FLAGS = ["-O3", "-fwrapv", "-ffp-contract=off", "-fno-trapping-math", "-fno-math-errno"]


def kernel(module: str) -> Extension:
    """Made of the C files in the module's folder."""
    folder = Path(*module.split(".")).parent
    return Extension(
        module,
        sorted(map(str, folder.glob("*.c"))),
        depends=sorted(map(str, POLICIES.rglob("*.h"))),
        libraries=["m"],
        extra_compile_args=KERNEL_FLAGS,
    )


def require_compiler() -> None:
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.c").write_text("#include <Python.h>\n")
        command = [*shlex.split(compiler), f"-I{sysconfig.get_path('include')}", "-c", "probe.c"]
        try:
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            raise SystemExit(NO_COMPILER.format(compiler=compiler)) from None


def extensions() -> list[Extension]:
    if os.environ.get("ARENA_INTERPRETED") == "1":
        return []
    require_compiler()
    from mypyc.build import mypycify

    # Hiding site-packages makes a checkout compile exactly as an isolated build does.
    flags = [
        "--config-file=",
        "--no-site-packages",
        "--ignore-missing-imports",
        "--follow-imports=silent",
    ]
    patterns = Path("compiled-modules.txt").read_text().split()
    modules = [str(path) for pattern in patterns for path in sorted(Path().glob(pattern))]
    # One group, so that calls between the modules are native.
    compiled: list[Any] = mypycify(
        [*flags, *modules], opt_level="3", debug_level="0", group_name="arena.native"
    )
    hints = Path("build", "cold_errors.h")
    hints.write_text(COLD_ERRORS)
    for extension in compiled:
        extension.extra_compile_args = [*extension.extra_compile_args, *C_FLAGS, f"-include{hints}"]
    kernels = ["builtin_policies.learned.nnue.kernel", "builtin_policies.searches.kernel"]
    return [*compiled, *map(kernel, kernels)]


setup(ext_modules=extensions())
