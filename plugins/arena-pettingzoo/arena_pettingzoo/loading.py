"""Finds an environment in PettingZoo's two registries."""

import copy
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pettingzoo
from arena_gymnasium.loading import check_sources, import_sources
from pettingzoo.env_registry.exceptions import FailedToImport

import arena

_REGISTRIES = {"parallel": pettingzoo.parallel_registry, "aec": pettingzoo.aec_registry}


class Maker:
    """Makes the environment anew on each call."""

    def __init__(self, id: str, args: dict[str, Any], sources: list[Path], api: str | None) -> None:
        self._args, self._sources = args, sources
        self._module, name = import_sources(id, sources)
        self.id = _registered(name)
        offered = [each for each, registry in _REGISTRIES.items() if self.id in registry]
        if api and api not in offered:
            raise arena.InputError(f'{self.id} has only api="{offered[0]}". Leave out api.')
        self.api: Any = api or offered[0]
        self._spec = _REGISTRIES[self.api][self.id]

    def __call__(self) -> Any:
        try:
            env = pettingzoo.make(self.api, self._spec, **copy.deepcopy(self._args))
        except FailedToImport as error:
            raise arena.InputError(
                f"{self.id} needs more packages ({error.__cause__}). For one of PettingZoo's own, "
                f"run: arena install 'pettingzoo[{self._spec.namespace or 'all'}]'"
            ) from None
        except (TypeError, AssertionError) as error:
            if not self._args:
                raise
            raise arena.InputError(f"{self.id} refuses these args: {error}.") from None
        return env

    def check(self, env: Any) -> None:
        """Refuses an environment whose code could change behind its fingerprint."""
        entry = self._spec.entry_point
        creator = entry.partition(":")[0] if isinstance(entry, str) else entry.__module__
        check_sources(env, self.id, [self._module, creator, *_modules_of(env)], self._sources)


def _registered(name: str) -> str:
    """Its id. The version may be written `_v3` or `-v3`, and the namespace may be left out."""
    known = sorted({id for registry in _REGISTRIES.values() for id in registry})
    wanted = re.sub(r"_v(?=\d+$)", "-v", name.strip())
    if wanted in known:
        return wanted
    found = [id for id in known if id.rpartition("/")[2] == wanted]
    if len(found) == 1:
        return str(found[0])
    by_name = {id.rpartition("/")[2].lower(): id for id in known}
    close = get_close_matches(wanted.rpartition("/")[2].lower(), by_name, n=1)
    guess = f" Did you mean {by_name[close[0]]!r}?" if close else ""
    raise arena.InputError(
        f"No environment {name!r} is registered.{guess}\n"
        'For one from another package write id="module:id"; for your own, sources=["my_env.py"].'
    )


def _modules_of(env: Any) -> list[str]:
    """Where the environment, its wrappers and their base classes are defined."""
    inner = vars(env).get("env", vars(env).get("aec_env"))
    wraps = isinstance(inner, pettingzoo.AECEnv | pettingzoo.ParallelEnv)
    own = [each.__module__ for each in type(env).__mro__]
    return own + _modules_of(inner) if wraps else own
