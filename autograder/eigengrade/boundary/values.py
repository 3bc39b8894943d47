"""Values as trees of plain nodes and raw array buffers. Decoding runs no code of the sender's."""

import copy
import re
import sys
from collections import deque
from collections.abc import ItemsView, Iterator, KeysView, Mapping, Sequence, ValuesView
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import Struct, msgpack

from eigengrade.boundary import arrays, generators
from eigengrade.boundary.arrays import Array, Block, CannotCross, bounded, plain_name
from eigengrade.checks.plots import read_plot

MAX_STACK = 100_000
MAX_ITERATED = 500_000
SURROGATE = re.compile("[\ud800-\udfff]")  # which UTF-8 cannot hold


class Tagged(Struct, array_like=True, gc=False, tag=1):
    kind: str
    items: list[Node]


Node = None | bool | int | float | str | Array | Tagged
LEAVES = frozenset({type(None), bool, int, float, str})


COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset, "deque": deque}

# For each kind: its type, how to take a value apart, and how to build it from those parts.
RECORDS: dict[str, tuple[Any, Any, Any]] = {
    "...": (type(...), lambda value: (), lambda: ...),
    "complex": (complex, lambda z: (z.real, z.imag), lambda real, imag: complex(float(real), float(imag))),
    "range": (range, lambda r: (_crossing(r).start, r.stop, r.step), lambda *parts: _short(range(*parts))),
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
    if kind is np.ndarray and plain_name(value.dtype):
        return arrays.take_apart(value, buffers)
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
        if "numpy.ma" in sys.modules and isinstance(value, np.ma.MaskedArray):
            return tagged("masked", array, np.ma.getmaskarray(value))
        if array.dtype.kind == "V":
            raise CannotCross("a structured array")
        if plain_name(array.dtype):
            return encode(array, buffers)
        return tagged("objects", array.shape, array.astype(object).ravel().tolist())
    if kind is list and len(value) > 8 and _is_stack(value):
        return tagged("stack", np.array(value))  # built in a loop; one node, not thousands
    if isinstance(value, Mapping):
        return encode(dict(value), buffers)
    for name, collection in COLLECTIONS.items():
        if isinstance(value, collection):
            return tagged(name, *value)
    if isinstance(value, KeysView | ValuesView | ItemsView):
        return tagged("list", *value)
    if "pandas" in sys.modules and (parts := _tables().take_apart(value)):
        return tagged("pandas", *parts)
    for name, (record, take_apart, _) in RECORDS.items():
        if isinstance(value, record):
            return tagged(name, *take_apart(value))
    if hasattr(kind, "__array__"):
        return encode(_as_array(value), buffers)
    if plot := read_plot(value):
        return encode(plot, buffers)
    if isinstance(value, Sequence):
        return tagged("list", *value)
    if isinstance(value, Iterator) and not hasattr(value, "read"):
        return tagged("iterator", *_all_of(value))
    raise CannotCross(kind.__name__)


def _as_array(value: Any) -> np.ndarray:
    try:
        return np.asarray(value.detach() if hasattr(value, "detach") else value)  # a tensor that tracks gradients
    except Exception:
        raise CannotCross(type(value).__name__) from None


def _all_of(iterator: Iterator[Any]) -> list[Any]:
    """One that has crossed before is left as it is, since arguments are looked at before they are used."""
    items = list(islice(copy.copy(iterator) if type(iterator) is type(iter([])) else iterator, MAX_ITERATED + 1))
    if len(items) > MAX_ITERATED:
        raise CannotCross(f"a {type(iterator).__name__} of more than {MAX_ITERATED:,} items")
    return items


def decode(node: Any, block: Block) -> Any:
    """Raises some Exception for a malformed tree."""
    if type(node) is Array:
        return block.build(node)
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
            return np.fromiter(items, object, len(items)).reshape(bounded(sizes))
        case "iterator", _:
            return iter(parts)
        case "masked", [np.ndarray() as array, np.ndarray() as mask] if array.shape == mask.shape:
            return np.ma.MaskedArray(array, mask)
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


def _are_leaves(items: tuple[Any, ...]) -> bool:
    """Whether these are nodes as they stand, which saves visiting each entry of a long column of text."""
    try:
        return LEAVES.issuperset(map(type, items)) and bool(msgpack.encode(items))
    except OverflowError, UnicodeError:
        return False


def _is_stack(items: list[Any]) -> bool:
    """Whether these are NumPy numbers, or plain arrays, of one type and shape."""
    first = items[0]
    if type(first) is not np.ndarray and not isinstance(first, np.number) or len(items) > MAX_STACK:
        return False
    usable = first.nbytes >= 8 and first.dtype.kind in "iuf" and (first.ndim or isinstance(first, np.number))
    alike = bool(usable) and len(set(map(type, items))) == 1
    return alike and len(set(map(attrgetter("dtype", "shape"), items))) == 1


def _crossing(numbers: range) -> range:
    try:
        return _short(numbers)
    except ValueError, OverflowError:
        raise CannotCross("a huge range") from None


def _short(numbers: range) -> range:
    bounded((len(numbers), 0))
    return numbers


def _tables() -> Any:
    from eigengrade.boundary import tables  # imports pandas, which most assignments never need

    return tables
