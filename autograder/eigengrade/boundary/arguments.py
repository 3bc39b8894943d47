"""A function gets copies of its arguments, so what it did to them is noticed on one side and redone on the other."""

from collections import deque
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np

from eigengrade.boundary import generators
from eigengrade.boundary.values import encode


def by_key(args: Iterable[Any], kwargs: dict[Any, Any]) -> dict[int | str, Any]:
    """A call's arguments by position or name, which is how changes to them are reported."""
    return {**dict(enumerate(args)), **kwargs}


def frozen(value: Any) -> object:
    """Equal before and after a call, unless that changed the value."""
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return value.shape, value.dtype, value.tobytes()
    buffers: list[Any] = []
    return msgspec.msgpack.encode(encode(value, buffers)) + b"".join(buffers)


def write_back(target: Any, changed: Any) -> None:
    """Make an argument look as the function on the other side left its copy."""
    if isinstance(target, np.random.Generator):
        generators.catch_up(target, changed)
    elif isinstance(target, np.ndarray):
        if target.shape != changed.shape:
            target.resize(changed.shape, refcheck=False) if target.size == changed.size else target.fill(0)
        if target.shape == changed.shape:
            target[...] = changed
    elif isinstance(target, tuple):
        for part, changed_part in zip(target, changed, strict=True):
            write_back(part, changed_part)
    elif isinstance(target, list | deque | dict | set):
        target.clear()
        (target.extend if isinstance(target, list | deque) else target.update)(changed)
    elif hasattr(target, "iloc"):
        target.__init__(changed)
