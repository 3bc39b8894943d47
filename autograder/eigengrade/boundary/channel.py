"""Messages over a socket. What is received is bounded before any memory is set aside for it."""

import socket
import struct
from collections import deque
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from eigengrade.boundary.messages import Reply, Request
from eigengrade.boundary.values import Node, decode, encode

MAX_TREE = 8 * 2**20
MAX_BUFFERS = 64 * 2**20
MAX_BUFFER_COUNT = 100_000
ALIGNMENT = 16

_SIZES = struct.Struct("<QQ")
_ENCODER = msgspec.msgpack.Encoder()
_DECODER = msgspec.msgpack.Decoder(tuple[Request | Reply, list[int], Node])


class Malformed(Exception):
    pass


class TooLarge(Exception):
    pass


class Channel:
    def __init__(self, connection: socket.socket, waiting: Callable[[], None] = lambda: None) -> None:
        """`waiting` is called before each read and write, and raises to give up."""
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**21)  # a large array then takes fewer turns
        self._socket = connection
        self._waiting = waiting

    def send(self, message: Request | Reply, value: Any = None) -> None:
        buffers: list[np.ndarray] = []
        tree = encode(value, buffers)
        sizes = [buffer.nbytes for buffer in buffers]
        head = _ENCODER.encode((message, sizes, tree))
        total = sum(map(_padded, sizes))
        _check_size(len(head), total, len(sizes))
        pending = [_SIZES.pack(len(head), total), head, _padding(len(head))]
        for buffer in buffers:
            if buffer.nbytes > 2**16:  # large arrays go out without a copy
                self._transfer(self._socket.send, memoryview(b"".join(pending)))
                self._transfer(self._socket.send, buffer.view(np.uint8).data)
                pending = [_padding(buffer.nbytes)]
            else:
                pending += [buffer.tobytes(), _padding(buffer.nbytes)]
        self._transfer(self._socket.send, memoryview(b"".join(pending)))

    def receive(self) -> tuple[Any, Any]:
        """Raises EOFError if the other side has gone, and Malformed for anything but a message."""
        head_size, total = _SIZES.unpack(self._read(_SIZES.size))
        if head_size > MAX_TREE or total > MAX_BUFFERS:
            raise Malformed("too large")
        block = self._read((start := _padded(head_size)) + total)
        try:
            message, sizes, tree = _DECODER.decode(block[:head_size])
            _check_size(head_size, total, len(sizes))
            buffers: deque[memoryview] = deque()
            for size in sizes:
                if not 0 <= size <= len(block) - start:
                    raise ValueError("bad buffer size")
                buffers.append(block[start : start + size])
                start += _padded(size)
            return message, decode(tree, buffers)
        except MemoryError:
            raise
        except Exception as error:
            raise Malformed(type(error).__name__) from error

    def _read(self, size: int) -> memoryview:
        data = np.empty(size, np.uint8).data
        self._transfer(self._socket.recv_into, data)
        return data

    def _transfer(self, move: Callable[[memoryview], int], view: memoryview) -> None:
        while view:
            self._waiting()
            try:
                moved = move(view)
            except TimeoutError:
                continue
            except ConnectionError:
                moved = 0
            if not moved:
                raise EOFError
            view = view[moved:]


def _padded(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT


def _padding(size: int) -> bytes:
    return bytes(-size % ALIGNMENT)


def _check_size(tree: int, buffers: int, count: int) -> None:
    if tree > MAX_TREE or buffers > MAX_BUFFERS or count > MAX_BUFFER_COUNT:
        raise TooLarge(f"a value of {(tree + buffers) >> 20:,} MB in {count:,} arrays")
