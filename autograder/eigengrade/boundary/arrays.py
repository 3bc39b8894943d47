"""NumPy arrays of numbers, text or times cross as raw bytes, in one block after the tree that describes them."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

ALIGNMENT = 16
COPIED_UP_TO = 2**16  # bytes
MAX_ARRAYS = 100_000
MAX_EMPTY = 2**20
PLAIN_DTYPE = re.compile(r"[<>|](b1|[iuf][1248]|f16|c8|c16|c32|[SU][1-9]\d{0,5}|[mM]8(\[\w{1,4}\])?)")


class CannotCross(TypeError):
    """The value is, or holds, something other than data."""


class Array(Struct, array_like=True, gc=False, tag=0):
    dtype: str
    shape: Annotated[tuple[int, ...], Meta(max_length=64)]
    order: Literal["C", "F"]


def take_apart(array: np.ndarray, buffers: list[Any]) -> Array:
    """Its bytes are added to `buffers`, which make up the block."""
    if not array.size and math.prod(filter(None, array.shape)) > MAX_EMPTY:
        raise CannotCross(f"an empty array of shape {array.shape}")
    order: Any = "F" if array.flags.fnc else "C"
    data = array.tobytes(order) if array.nbytes <= COPIED_UP_TO else array.ravel(order).view(np.uint8).data
    buffers += data, bytes(-len(data) % ALIGNMENT)
    return Array(plain_name(array.dtype), array.shape, order)


@dataclass(slots=True)
class Block:
    """The bytes of a tree's arrays. Each is used once, so a tree cannot multiply them."""

    data: Any
    used: int = 0
    arrays: int = 0

    def build(self, node: Array) -> np.ndarray:
        dtype, start = _plain_dtype(node.dtype), self.used
        size = math.prod(bounded(node.shape)) * dtype.itemsize
        if start + size > len(self.data):  # NumPy's own check can overflow
            raise ValueError("not enough bytes")
        if self.arrays == MAX_ARRAYS:
            raise ValueError("too many arrays")
        self.arrays += 1
        self.used += size + -size % ALIGNMENT
        return np.ndarray(node.shape, dtype, self.data, start, None, node.order)


@lru_cache(maxsize=256)
def plain_name(dtype: np.dtype) -> str:
    """Empty unless the bytes are all there is to it, with no pointers or fields."""
    return dtype.str if PLAIN_DTYPE.fullmatch(dtype.str) else ""


@lru_cache(maxsize=256)
def _plain_dtype(name: str) -> np.dtype:
    if not PLAIN_DTYPE.fullmatch(name):
        raise ValueError("bad dtype")
    return np.dtype(name)


def bounded(shape: tuple[int, ...]) -> tuple[int, ...]:
    """An empty array takes no bytes to send, but (10**12, 0) would take terabytes as a list."""
    if min(shape, default=1) < 1 and (min(shape) < 0 or math.prod(filter(None, shape)) > MAX_EMPTY):
        raise ValueError("bad shape")
    return shape
