"""The integer network in plain NumPy: every board from scratch. The kernel must equal it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from builtin_policies.learned.files import Tensors
from builtin_policies.learned.nnue.features import FAMILIES, codes_of, features_of, phases_of
from builtin_policies.learned.nnue.tensors import TOP, WEIGHT_ONE


def sums_of(table: NDArray[Any], boards: NDArray[np.uint64]) -> NDArray[Any]:
    """n × 2 × width: the sum of a board's rows of the table, and that of its mirror image's."""
    codes = codes_of(boards)
    views = [features_of(each).reshape(-1, FAMILIES * 49) for each in (codes, codes[..., ::-1])]
    sums = np.zeros((len(boards), 2, table.shape[1]), table.dtype)
    for index, rows in enumerate(zip(*views, strict=True)):
        sums[index] = [table[each[each > 0]].sum(axis=0, dtype=table.dtype) for each in rows]
    return sums


def logits_of(play: Tensors, boards: NDArray[np.uint64]) -> NDArray[np.int32]:
    """The first layer wraps at 16 bits and the others at 32, as NumPy's integers do."""
    head = {name: play[name][phases_of(boards)] for name in play.keys() - {"table"}}
    views = sums_of(play["table"], boards) + head["bias"][:, None]
    inputs = views.clip(0, TOP).sum(axis=1, dtype=np.int32)
    logits: NDArray[np.int32] = np.einsum("ni,ni->n", inputs, head["linear"]) + head["offset"]
    if "first" in head:
        first = np.einsum("ni,noi->no", inputs, head["first"]) + head["first_bias"]
        first = (first // WEIGHT_ONE).clip(0, TOP)
        second = np.einsum("ni,nio->no", first, head["second"]) + head["second_bias"]
        logits += np.einsum("ni,ni->n", (second // WEIGHT_ONE).clip(0, TOP), head["last"])
    return logits
