"""Values as trees of plain nodes and raw array buffers. Decoding runs no code of the sender's."""

import math
import re
import sys
from collections import deque
from collections.abc import Iterable, KeysView, ValuesView
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from operator import attrgetter
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct, msgpack

from eigengrade.boundary import generators

ALIGNMENT = 16
COPIED_UP_TO = 2**16  # bytes
MAX_EMPTY = 2**20
MAX_STACK = 100_000
SURROGATE = re.compile("[\ud800-\udfff]")  # which UTF-8 cannot hold
PLAIN_DTYPE = re.compile(r"[<>|](b1|[iuf][1248]|c8|c16|[SU][1-9]\d{0,5}|[mM]8(\[\w{1,4}\])?)")


class Array(Struct, array_like=True, gc=False, tag=0):
    """Its bytes are the next ones in the block that follows the tree."""

    dtype: str
    shape: Annotated[tuple[int, ...], Meta(max_length=64)]
    order: Literal["C", "F"]


class Tagged(Struct, array_like=True, gc=False, tag=1):
    kind: str
    items: list["Node"]


Node = None | bool | int | float | str | Array | Tagged
LEAVES = frozenset({type(None), bool, int, float, str})


class CannotCross(TypeError):
    """The value is, or holds, something other than data."""


COLLECTIONS: dict[str, Any] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "deque": deque,
}

# For each kind: its type, how to take a value apart, and how to build it from those parts.
RECORDS: dict[str, tuple[Any, Any, Any]] = {
    "...": (type(...), lambda value: (), lambda: ...),
    "complex": (complex, lambda z: (z.real, z.imag), lambda real, imag: complex(float(real), float(imag))),
    "range": (range, lambda r: (r.start, r.stop, r.step), lambda *parts: _short(range(*parts))),
    "fraction": (Fraction, lambda f: (f.numerator, f.denominator), lambda top, bottom: Fraction(top, bottom)),
    "decimal": (Decimal, lambda d: (str(d),), lambda text: Decimal(str(text))),
    "datetime": (
        datetime,
        lambda d: (d.isoformat(), d.fold),
        lambda t, fold: datetime.fromisoformat(t).replace(fold=fold),
    ),
    "date": (date, lambda d: (d.isoformat(),), date.fromisoformat),
    "timedelta": (timedelta, lambda d: (d.days, d.seconds, d.microseconds), timedelta),
    "generator": (np.random.Generator, generators.take_apart, generators.build),
}


def encode(value: Any, buffers: list[Any]) -> Node:
    """Subclasses, such as named tuples, arrive as their base type. The arrays' bytes are added to `buffers`."""
    kind = type(value)
    if kind is np.ndarray and (dtype := _plain_name(value.dtype)):
        order: Any = "F" if value.flags.fnc else "C"
        data = value.tobytes(order) if value.nbytes <= COPIED_UP_TO else value.ravel(order).view(np.uint8).data
        buffers += data, bytes(-len(data) % ALIGNMENT)
        return Array(dtype, value.shape, order)
    if kind is tuple:
        return Tagged("tuple", [encode(part, buffers) for part in value])
    if value is None or kind is bool or kind is float or kind is int and -(2**63) <= value < 2**63:
        return value
    if kind is dict:
        return Tagged("dict", [encode(part, buffers) for item in value.items() for part in item])
    if kind is np.random.Generator:
        return Tagged("generator", [*generators.take_apart(value)])
    return _encode_unusual(value, buffers)


def _encode_unusual(value: Any, buffers: list[Any]) -> Node:
    def tagged(kind: str, *parts: Any) -> Tagged:
        return Tagged(kind, list(parts) if _are_leaves(parts) else [encode(part, buffers) for part in parts])

    kind = type(value)
    if isinstance(value, np.generic) and value.dtype.kind != "O":
        return tagged("scalar", np.asarray(value))
    if isinstance(value, str):
        text = str.__str__(value)
        return tagged("text", text.encode(errors="surrogatepass")) if SURROGATE.search(text) else text
    if isinstance(value, bytes | bytearray):
        return tagged("bytes", np.frombuffer(value, np.uint8))
    if isinstance(value, int):
        return tagged("int", int.to_bytes(value, value.bit_length() // 8 + 1, signed=True))
    if isinstance(value, float):
        return float.__float__(value)
    if isinstance(value, np.ndarray):
        array = np.asarray(value)
        if array.dtype == np.longdouble:
            array = array.astype(float)
        if _plain_name(array.dtype):
            return encode(array, buffers)
        return tagged("objects", array.shape, array.astype(object).ravel().tolist())
    if kind is list and len(value) > 8 and _is_stack(value):
        return tagged("stack", np.array(value))  # built in a loop; one node, not thousands
    if isinstance(value, dict):
        return encode(dict(value), buffers)
    for name, collection in COLLECTIONS.items():
        if isinstance(value, collection):
            return tagged(name, *value)
    if isinstance(value, KeysView | ValuesView):
        return tagged("list", *value)
    if "pandas" in sys.modules and (parts := _tables().take_apart(value)):
        return tagged("pandas", *parts)
    for name, (record, take_apart, _) in RECORDS.items():
        if isinstance(value, record):
            return tagged(name, *take_apart(value))
    if hasattr(kind, "__array__"):
        return encode(np.asarray(value), buffers)
    raise CannotCross(kind.__name__)


@dataclass(slots=True)
class Block:
    """The bytes of a tree's arrays. Each is used once, so a tree cannot multiply them."""

    data: Any
    used: int = 0

    def take(self, node: Array) -> np.ndarray:
        dtype, start = _plain_dtype(node.dtype), self.used
        size = math.prod(_bounded(node.shape)) * dtype.itemsize
        if start + size > len(self.data):  # NumPy's own check can overflow
            raise ValueError("not enough bytes")
        self.used += size + -size % ALIGNMENT
        return np.ndarray(node.shape, dtype, self.data, start, None, node.order)


def decode(node: Any, block: Block) -> Any:
    """Raises some Exception for a malformed tree."""
    if type(node) is Array:
        return block.take(node)
    if type(node) is not Tagged:
        return node
    parts = node.items if LEAVES.issuperset(map(type, node.items)) else [decode(item, block) for item in node.items]
    if node.kind == "tuple":
        return tuple(parts)
    if node.kind == "dict":
        # In a loop, which a timer can interrupt if the keys were chosen to collide.
        return {key: value for key, value in zip(parts[::2], parts[1::2], strict=True)} if parts else {}  # noqa: C416
    return _decode_unusual(node.kind, parts)


def _decode_unusual(kind: str, parts: list[Any]) -> Any:
    match kind, parts:
        case "list", _:
            return parts
        case "objects", [tuple(sizes), list(items)]:
            return np.fromiter(items, object, len(items)).reshape(_bounded(sizes))
        case "scalar", [np.ndarray(ndim=0) as array]:
            return array[()]
        case "stack", [np.ndarray() as array] if 8 * len(array) <= array.nbytes and len(array) <= MAX_STACK:
            return list(array)
        case "text", [bytes(data)]:
            return data.decode(errors="surrogatepass")
        case "bytes", [np.ndarray() as array]:
            return array.tobytes()
        case "int", [bytes(data)]:
            return int.from_bytes(data, signed=True)
        case "pandas", _:
            return _tables().build(*parts)
        case _ if kind in COLLECTIONS:
            return COLLECTIONS[kind](part for part in parts)
    return RECORDS[kind][2](*parts)


def copy_of(value: Any) -> Any:
    """As the other side would get it."""
    buffers: list[Any] = []
    return decode(encode(value, buffers), Block(bytearray().join(buffers)))


def by_key(args: Iterable[Any], kwargs: dict[Any, Any]) -> dict[int | str, Any]:
    """A call's arguments by position or name, which is how changes to them are reported."""
    return {**dict(enumerate(args)), **kwargs}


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


def _are_leaves(items: tuple[Any, ...]) -> bool:
    """Whether these are nodes as they stand, which saves visiting each entry of a long column of text."""
    try:
        return LEAVES.issuperset(map(type, items)) and bool(msgpack.encode(items))
    except (OverflowError, UnicodeError):
        return False


def _is_stack(items: list[Any]) -> bool:
    """Whether these are NumPy numbers, or plain arrays, of one type and shape."""
    first = items[0]
    if type(first) is not np.ndarray and not isinstance(first, np.number) or len(items) > MAX_STACK:
        return False
    usable = first.nbytes >= 8 and first.dtype.kind in "iuf" and (first.ndim or isinstance(first, np.number))
    return bool(usable) and len(set(map(type, items))) == len(set(map(attrgetter("dtype", "shape"), items))) == 1


@lru_cache(maxsize=256)
def _plain_name(dtype: np.dtype) -> str:
    return dtype.str if PLAIN_DTYPE.fullmatch(dtype.str) else ""


@lru_cache(maxsize=256)
def _plain_dtype(name: str) -> np.dtype:
    if not PLAIN_DTYPE.fullmatch(name):
        raise ValueError("bad dtype")
    return np.dtype(name)


def _bounded(shape: tuple[int, ...]) -> tuple[int, ...]:
    """An empty array takes no bytes to send, but (10**12, 0) would take terabytes as a list."""
    if min(shape, default=1) < 1 and (min(shape) < 0 or math.prod(filter(None, shape)) > MAX_EMPTY):
        raise ValueError("bad shape")
    return shape


def _short(numbers: range) -> range:
    _bounded((len(numbers), 0))
    return numbers


def _tables() -> Any:
    from eigengrade.boundary import tables  # imports pandas, which most assignments never need

    return tables
