"""SciPy's packages, each imported on first use, since a short match needs none of them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scipy import optimize, sparse, special

__all__ = ["optimize", "sparse", "special"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(name)
        globals()[name] = package = import_module(f"scipy.{name}")
        return package
