"""Huge pages for large tables, whose lookups otherwise each miss the address cache too."""

import ctypes
import sys
from typing import Any

import numpy as np

_PAGE = 2**21
_MADV_HUGEPAGE, _MADV_COLLAPSE = 14, 25


def prefer_huge_pages(buffer: Any) -> None:
    """Only advice: a kernel that declines it leaves the memory as it was."""
    view = np.frombuffer(buffer, np.uint8)
    start = -(-view.ctypes.data // _PAGE) * _PAGE
    length = (view.ctypes.data + view.nbytes - start) // _PAGE * _PAGE
    if sys.platform == "linux" and length > 0:
        for advice in (_MADV_HUGEPAGE, _MADV_COLLAPSE):
            ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), advice)
