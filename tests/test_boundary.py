import socket
import struct
import threading
import tracemalloc
from collections import Counter, deque, namedtuple
from contextlib import suppress

import msgspec
import numpy as np
import pandas as pd
import pytest
from eigengrade.boundary import messages as m
from eigengrade.boundary.channel import Channel, Malformed, TooLarge
from eigengrade.boundary.values import RECORDS, CannotCross, Tagged, decode, encode, write_back
from hypothesis import given, settings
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
    st.lists(st.floats().map(np.float64), min_size=9),
)  # fmt: skip
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=8,
)  # fmt: skip
KINDS = [
    "array",
    "stack",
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
WORDS = ["<f8", "|O", "<U999999", "|V8", "frame", "series", "index", "multi", "range", "category", "numpy", "{}"]
NODES = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 9) | st.just(2**62) | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.builds(Tagged, st.sampled_from(KINDS), st.lists(inner, max_size=5).map(tuple)),
)


def received(send):
    ours, theirs = socket.socketpair()

    def sender():
        with theirs, suppress(OSError, EOFError):
            send(theirs)

    (thread := threading.Thread(target=sender)).start()
    try:
        with ours:
            return Channel(ours).receive()
    finally:
        thread.join()


def cross(value):
    return received(lambda connection: Channel(connection).send(m.Done(), value))[1]


def frame(tree, buffers=b"", sizes=()):
    head = msgspec.msgpack.encode((m.Done(), list(sizes), tree))
    return struct.pack("<QQ", len(head), len(buffers)) + head + bytes(-len(head) % 16) + buffers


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
    for value in (table, table.set_index(["kind", 7]), table.iloc[:0], table[[]], table[["text", "text"]]):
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


def survives(data):
    tracemalloc.start()
    with suppress(Malformed, EOFError):
        received(lambda connection: connection.sendall(data))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80 * 2**20


@settings(max_examples=300)
@given(NODES)
def test_malformed_trees_are_survived(tree):
    survives(frame(tree, bytes(64), [16, 0, 32]))


@given(st.data())
def test_damaged_messages_are_survived(data):
    buffers = []
    tree = encode([np.eye(2), {"a": np.random.default_rng(0)}, pd.Series([1.5])], buffers)
    message = bytearray(frame(tree, bytes(48), [32, 8]))
    for _ in range(data.draw(st.integers(1, 4))):
        message[data.draw(st.integers(0, len(message) - 1))] = data.draw(st.integers(0, 255))
    survives(message)


@pytest.mark.parametrize(
    "data",
    [
        struct.pack("<QQ", 2**40, 0),
        struct.pack("<QQ", 8, 2**40),
        frame(Tagged("array", ("<f8", False, 10**12, 0)), sizes=[0]),
        frame(Tagged("array", ("|O", False, 1)), bytes(16), [8]),
        frame(Tagged("range", (0, 2**62, 1))),
        frame(Tagged("list", (Tagged("array", ("<f8", False, 2)),) * 2), bytes(16), [16]),
        struct.pack("<QQ", 400_000, 0)
        + (b"\x93\x81\xa4type\xa4Done\x90" + b"\x92\xa4list\x91" * 50_000).ljust(400_000),
    ],
    ids=["huge tree", "huge buffers", "huge empty array", "pointers", "huge range", "buffer used twice", "deep"],
)
def test_hostile_messages_are_malformed(data):
    with pytest.raises(Malformed):
        received(lambda connection: connection.sendall(data))


def test_a_generator_cannot_point_outside_its_state():
    [text] = encode(np.random.Generator(np.random.MT19937(0)), []).items
    with pytest.raises(ValueError, match="generator"):
        decode(Tagged("generator", (text.replace('"pos": 623', '"pos": -99999'),)), deque())
