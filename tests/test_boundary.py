import array as array_module
import itertools
import re
import socket
import struct
import threading
import tracemalloc
from collections import Counter, OrderedDict, UserList, defaultdict, deque, namedtuple
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import MappingProxyType, SimpleNamespace

import msgspec
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from eigengrade.boundary import messages as m
from eigengrade.boundary.arguments import write_back
from eigengrade.boundary.arrays import Array, Block, CannotCross
from eigengrade.boundary.channel import BUFFER, Channel, Malformed, TooLarge
from eigengrade.boundary.values import RECORDS, Tagged, decode, encode
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

DTYPES = st.one_of(
    npst.boolean_dtypes(), npst.integer_dtypes(), npst.unsigned_integer_dtypes(), npst.floating_dtypes(),
    npst.complex_number_dtypes(), npst.unicode_string_dtypes(), npst.datetime64_dtypes(),
)  # fmt: skip
ARRAYS = npst.arrays(DTYPES, npst.array_shapes(min_dims=0, min_side=0))
LEAVES = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(), st.text(st.characters()), st.binary(), st.complex_numbers(),
    st.fractions(), st.dates(), st.datetimes(), st.timedeltas(), ARRAYS, ARRAYS.map(np.transpose),
    DTYPES.flatmap(npst.from_dtype), st.sets(st.integers()).map(sorted),
    st.lists(st.floats().map(np.float64), min_size=9), st.lists(st.integers(2**62, 2**65) | st.just("\ud800")),
)  # fmt: skip
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=8,
)  # fmt: skip
KINDS = [
    "stack",
    "masked",
    "iterator",
    "objects",
    "scalar",
    "text",
    "int",
    "bytes",
    "dict",
    "pandas",
    "list",
    "set",
    "tuple",
    *RECORDS,
]
WORDS = ["frame", "matrix", "series", "index", "multi", "range", "category", "numpy", "{}"]
SIZES = st.integers(-5, 9) | st.just(2**62)
NODES = st.recursive(
    st.one_of(
        st.none(), st.booleans(), SIZES, st.floats(), st.sampled_from(WORDS),
        st.builds(Array, st.sampled_from(["<f8", "|O", "<U999999", "|V8"]), st.lists(SIZES, max_size=3), st.just("F")),
    ),
    lambda inner: st.builds(Tagged, st.sampled_from(KINDS), st.lists(inner, max_size=5)),
)  # fmt: skip


def received(send):
    ours, theirs = socket.socketpair()

    def sender():
        with theirs, suppress(OSError, EOFError):
            send(Channel(theirs))

    (thread := threading.Thread(target=sender)).start()
    try:
        with ours:
            return Channel(ours).receive()
    finally:
        thread.join()


def cross(value):
    return received(lambda channel: channel.send(m.Done(), value))[1]


def frame(tree, block=b""):
    """The sizes and bytes of a message that nothing has checked."""
    head = tree if isinstance(tree, bytes) else msgspec.msgpack.encode((m.Done(), tree))
    return len(head), len(block), bytearray(head + bytes(-len(head) % 16) + block)


def forged(size, total, data):
    return received(lambda channel: channel._socket.sendall(struct.pack("<QQ", size, total) + data))


def assert_same(a, b):
    assert type(a) is type(b)
    if isinstance(a, np.ndarray | np.generic):
        assert (a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes())
    elif isinstance(a, dict):
        assert_same(list(a.items()), list(b.items()))
    elif isinstance(a, list | tuple):
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    else:
        assert repr(a) == repr(b)


@settings(max_examples=300)
@given(VALUES)
def test_values_cross_unchanged(value):
    assert_same(cross(value), value)


def holds_itself():
    (value := []).append(value)
    return value


class Replayed(Iterator):
    """A generator whose items can still be compared afterwards."""

    def __init__(self, items):
        self.items, self._rest = items, iter(items)

    def __next__(self):
        return next(self._rest)


def as_objects(items):
    return np.fromiter(items, object, len(items))


NUMBERS = st.one_of(st.integers(), st.floats(), st.booleans(), npst.floating_dtypes().flatmap(npst.from_dtype))
HASHABLE = st.one_of(
    st.integers(), st.text(), st.dates(), st.tuples(st.integers(), st.text()), st.frozensets(st.integers())
)
UNUSUAL = st.sampled_from([
    lambda: np.ma.masked_invalid([1, np.nan]), lambda: np.ma.masked, lambda: np.ones(2, np.longdouble) / 3,
    lambda: np.longdouble(1) / 3, lambda: np.zeros(2, "i4,f8"), lambda: np.zeros(2, "i4,f8")[0],
    lambda: np.empty((10**7, 0)), lambda: range(10**30), lambda: range(3), lambda: array_module.array("d", [1]),
    lambda: np.array(["a", "bc"], np.dtypes.StringDType()), lambda: np.array([""]), lambda: np.str_(""),
    lambda: scipy.sparse.eye(2), lambda: SimpleNamespace(a=1), lambda: print, lambda: float, holds_itself,
    lambda: pd.Timedelta(1), lambda: pd.Timestamp("2020-01-01 00:00:00.000000001", tz="Europe/Paris"),
    lambda: pd.Period("2020"), lambda: pd.period_range("2020", periods=2), lambda: pd.NA, lambda: pd.NaT,
    lambda: pd.Series([1, 2], pd.to_timedelta([1, 2])), lambda: pd.Categorical(["a", None]),
    lambda: pd.Series(pd.date_range("2020", periods=2, tz="+02:00")), lambda: pd.array([1, None]),
    lambda: pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}).groupby("b"), lambda: pd.crosstab([1, 2], ["a", "b"]),
    lambda: pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}).groupby("b").agg(["min", "max"]),
]).map(lambda make: make())  # fmt: skip
ANYTHING = st.recursive(
    LEAVES | UNUSUAL | st.decimals(allow_nan=False) | st.times() | st.sets(HASHABLE) | st.lists(NUMBERS, min_size=9),
    lambda inner: st.one_of(
        *(st.lists(inner, max_size=11).map(kind) for kind in (list, tuple, deque, UserList, as_objects, Replayed)),
        st.lists(inner, max_size=3).map(lambda items: pd.Series(as_objects(items), dtype=object)),
        *(
            st.dictionaries(HASHABLE, inner, max_size=3).map(kind)
            for kind in (dict, OrderedDict, MappingProxyType, lambda d: defaultdict(list, d), lambda d: d.values())
        ),
    ),
    max_leaves=12,
)


def assert_equal(got, sent):
    """As a test would find it, whatever became of the types."""
    if isinstance(sent, pd.DataFrame):
        assert got.equals(sent) and got.axes[0].equals(sent.axes[0]) and got.axes[1].equals(sent.axes[1])
    elif isinstance(sent, pd.Series):
        assert_equal([list(got.index), list(got)], [list(sent.index), list(sent)])
    elif isinstance(sent, np.ma.MaskedArray):
        assert np.array_equal(got.mask, sent.mask) and np.array_equal(got.filled(0), sent.filled(0))
    elif isinstance(sent, np.ndarray) and sent.dtype.kind not in "OT":
        assert (got.dtype, got.shape) == (sent.dtype, sent.shape) and repr(got.tolist()) == repr(sent.tolist())
    elif isinstance(sent, Mapping):
        assert_equal(list(got.items()), list(sent.items()))
    elif isinstance(sent, set | frozenset | str | bytes) or not hasattr(sent, "__iter__"):
        assert got is sent or pd.isna(got) and pd.isna(sent) or got == sent
    else:
        for pair in zip(got, sent.items if isinstance(sent, Replayed) else sent, strict=True):
            assert_equal(*pair)


@settings(max_examples=500, suppress_health_check=list(HealthCheck))
@given(ANYTHING)
def test_any_nesting_arrives_equal_or_is_refused_by_name(value):
    def send(channel):
        try:
            channel.send(m.Done(), value)
        except (CannotCross, TooLarge) as error:
            channel.send(m.Refused(value=str(error)))

    reply, got = received(send)
    if isinstance(reply, m.Refused):
        names = "holds itself|structured|empty array|huge range|time|Period|Namespace|dia_|builtin|type|GroupBy"
        assert re.search(names, reply.value)
    else:
        assert_equal(got, value)


def test_an_endless_generator_is_refused():
    with pytest.raises(CannotCross, match="count of more than"):
        encode(itertools.count(), [])


@pytest.mark.parametrize("other", [0.0, 0, None, "text", [1], np.float32(1), np.ones(2)])
def test_a_long_list_may_mix_numpy_numbers_with_anything(other):
    value = [*np.arange(9.0), other]
    assert_same(cross(value), value)


def test_large_arrays_keep_their_layout_and_can_be_written():
    for array in (np.arange(1e6).reshape(1000, -1), np.arange(1e6).reshape(1000, -1).T):
        copy = cross(array)
        assert np.array_equal(copy, array) and copy.strides == array.strides
        assert copy.flags.writeable and copy.flags.aligned


def test_tables_cross_unchanged():
    table = pd.DataFrame(
        {
            "text": ["a", None, "é"],
            "count": pd.array([1, None, 3], dtype="Int64"),
            "kind": pd.Categorical(["x", "y", "x"], ordered=True),
            "when": pd.date_range("2020-01-01", periods=3, tz="UTC"),
            "mixed": [1, "b", (2, 3)],
            7: [0.5, np.nan, 2],
        }
    )
    numbers = pd.DataFrame(np.arange(6, dtype="int8").reshape(2, 3), ["a", "b"]).rename_axis(columns="call")
    parts = (table.set_index(["kind", 7]), table.iloc[:0], table[[]], table[["text", "text"]], table.iloc[[2, 2, 0]])
    for value in (table, *parts, numbers, numbers.T > 2, numbers.iloc[:0], numbers.astype({1: float})):
        pd.testing.assert_frame_equal(cross(value), value)
    for value in (table["kind"].value_counts(), pd.cut(table[7], 2), table.iloc[0]):
        pd.testing.assert_series_equal(cross(value), value)


@pytest.mark.parametrize("bits", [np.random.PCG64, np.random.MT19937, np.random.Philox, np.random.SFC64])
def test_generators_cross_with_their_state_and_seed(bits):
    rng, twin = (np.random.Generator(bits(5)) for _ in range(2))
    copy = cross(rng)
    assert (copy.random(), copy.spawn(1)[0].random()) == (twin.random(), twin.spawn(1)[0].random())
    write_back(rng, cross(copy))
    assert (rng.random(), rng.spawn(1)[0].random()) == (twin.random(), twin.spawn(1)[0].random())


def test_subclasses_arrive_as_plain_data():
    class Agreeable(float):
        __eq__ = lambda self, other: True  # noqa: E731

    assert_same(cross([namedtuple("Pair", "a b")(1, 2), Counter("aa"), Agreeable(1)]), [(1, 2), {"a": 2}, 1.0])


def test_objects_and_huge_values_are_refused_before_sending():
    with pytest.raises(CannotCross):
        encode([{"f": print}], [])
    with pytest.raises(TooLarge), socket.socket(socket.AF_UNIX) as unused:
        Channel(unused).send(m.Done(), np.zeros(2**24))


def test_the_number_of_arrays_is_bounded_on_both_sides():
    arrays = (np.empty(0, bool),) * 100_000
    assert len(cross(arrays)) == 100_000
    with pytest.raises(TooLarge, match="100,001 arrays"), socket.socket(socket.AF_UNIX) as end:
        Channel(end).send(m.Done(), (*arrays, arrays[0]))
    with pytest.raises(ValueError, match="too many"):
        decode(encode((*arrays, arrays[0]), []), Block(bytes(16)))


@pytest.mark.parametrize("size", [BUFFER - 48, BUFFER, 3 * BUFFER + 1])
def test_messages_larger_than_the_sockets_buffer(size):
    data = np.random.default_rng(size).bytes(size)
    for value in (np.frombuffer(data, np.uint8), [data[:99], data, np.ones(3)], data.hex()):
        assert_same(cross(value), value)


def survives(message):
    tracemalloc.start()
    with suppress(Malformed, EOFError):
        forged(*message)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80 * 2**20


@settings(max_examples=300)
@given(NODES)
def test_malformed_trees_are_survived(tree):
    survives(frame(tree, bytes(64)))


@given(st.data())
def test_damaged_messages_are_survived(data):
    tree = encode([np.eye(2), {"a": np.random.default_rng(0)}, pd.Series([1.5])], [])
    size, total, message = frame(tree, bytes(48))
    for _ in range(data.draw(st.integers(1, 4))):
        message[data.draw(st.integers(0, len(message) - 1))] = data.draw(st.integers(0, 255))
    survives((size, total, message))


HOSTILE = {
    "huge tree": (2**40, 0, b""),
    "huge block": (8, 2**40, b""),
    "huge empty array": frame(Array("<f8", (10**12, 0), "C")),
    "huge empty objects": frame(Tagged("objects", [Tagged("tuple", [10**12, 0]), Tagged("list", [])])),
    "negative size": frame(Tagged("objects", [Tagged("tuple", [10**12, -1]), Tagged("list", [])])),
    "size that overflows": frame(Array("<f8", (2**60 - 1,), "C")),
    "pointers": frame(Array("|O", (1,), "C"), bytes(16)),
    "huge range": frame(Tagged("range", [0, 2**62, 1])),
    "bytes used twice": frame(Tagged("list", [Array("<f8", (2,), "C")] * 2), bytes(16)),
    "deep": frame(b"\x92\x81\xa4type\xa4Done" + b"\x93\x01\xa4list\x91" * 50_000 + b"\xc0"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_messages_are_malformed(name):
    with pytest.raises(Malformed):
        forged(*HOSTILE[name])


def test_a_generator_cannot_point_outside_its_state():
    [text] = encode(np.random.Generator(np.random.MT19937(0)), []).items
    with pytest.raises(ValueError, match="generator"):
        decode(Tagged("generator", [text.replace('"pos":623', '"pos":-99999')]), Block(b""))
