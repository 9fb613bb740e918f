"""Compiles what runs on every move, unless ARENA_INTERPRETED=1."""

import os

from setuptools import Extension, setup

COMPILED = ("timeline", "views", "whole_state", "episode")


def extensions() -> list[Extension]:
    if os.environ.get("ARENA_INTERPRETED") == "1":
        return []
    from mypyc.build import mypycify

    # An isolated build sees neither Arena nor OpenSpiel, and every build should be the same.
    flags = ["--config-file=", "--no-site-packages", "--ignore-missing-imports"]
    sources = [f"arena_openspiel/{name}.py" for name in COMPILED]
    return mypycify([*flags, *sources], group_name="arena_openspiel.compiled")


setup(ext_modules=extensions())
