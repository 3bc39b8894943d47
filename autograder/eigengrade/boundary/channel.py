"""Messages over a socket. What is received is bounded before memory is set aside for it."""

import socket
import struct
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from eigengrade.boundary.arrays import ALIGNMENT, MAX_ARRAYS, Block, CannotCross
from eigengrade.boundary.messages import Reply, Request
from eigengrade.boundary.values import Node, decode, encode

MAX_TREE = 8 * 2**20
MAX_BLOCK = 64 * 2**20
BUFFER = 2**20

_SIZES = struct.Struct("<QQ")  # of the tree and of the block after it
_ENCODER = msgspec.msgpack.Encoder()
_DECODER = msgspec.msgpack.Decoder(tuple[Request | Reply, Node])


class Malformed(Exception):
    pass


class TooLarge(Exception):
    pass


class Channel:
    def __init__(self, connection: socket.socket, waiting: Callable[[], None] = lambda: None, tick: float = 0) -> None:
        """`waiting` is called at each transfer, and every `tick` seconds while one lasts. It raises to give up."""
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER)
        for timeout in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO) if tick else ():  # Python's own would poll first
            connection.setsockopt(socket.SOL_SOCKET, timeout, struct.pack("ll", *divmod(int(tick * 1e6), 10**6)))
        self._socket, self._waiting = connection, waiting
        self.last_size = 0  # of the last message received, in bytes

    def send(self, message: Request | Reply, value: Any = None) -> None:
        buffers: list[Any] = []
        try:
            tree = _ENCODER.encode((message, encode(value, buffers)))
        except RecursionError:
            raise CannotCross(f"a {type(value).__name__} that holds itself, or is nested too deeply") from None
        total, count = sum(map(len, buffers)), len(buffers) // 2  # each array is followed by its padding
        if len(tree) > MAX_TREE or total > MAX_BLOCK or count > MAX_ARRAYS:
            raise TooLarge(f"a value of {(len(tree) + total) >> 20:,} MB in {count:,} arrays")
        for part in (b"".join((_SIZES.pack(len(tree), total), tree, bytes(-len(tree) % ALIGNMENT))), *buffers):
            self._transfer(self._socket.send, memoryview(part))

    def receive(self) -> tuple[Any, Any]:
        """Raises EOFError if the other side has gone, and Malformed for anything but a message."""
        size, total = _SIZES.unpack(self._read(_SIZES.size).data)
        if size > MAX_TREE or total > MAX_BLOCK:
            raise Malformed("too large")
        start, self.last_size = size + -size % ALIGNMENT, size + total
        data = self._read(start + total)
        try:
            message, tree = _DECODER.decode(data.data[:size])
            return message, decode(tree, Block(data, start))
        except MemoryError:
            raise
        except Exception as error:
            raise Malformed(type(error).__name__) from error

    def close(self) -> None:
        self._socket.close()

    def _read(self, size: int) -> np.ndarray:
        data = np.empty(size, np.uint8)
        self._transfer(lambda rest: self._socket.recv_into(rest, 0, socket.MSG_WAITALL), data.data)
        return data

    def _transfer(self, move: Callable[[Any], int], data: Any) -> None:
        while data:
            self._waiting()
            try:
                moved = move(data)
            except BlockingIOError:
                continue
            except ConnectionError:
                moved = 0
            if not moved:
                raise EOFError
            data = data[moved:]
