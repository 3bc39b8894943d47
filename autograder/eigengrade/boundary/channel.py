"""Messages between two processes that take turns. What is received is bounded before memory is set aside for it.

The bytes pass through a window of shared memory that fits in the processor's cache, and a socket only says whose
turn it is. A message is copied out of the window before it is read, so its sender cannot change it afterwards.
"""

import mmap
import os
import socket
import struct
import tempfile
from collections.abc import Callable
from typing import IO, Any

import msgspec
import numpy as np

from eigengrade.boundary.arrays import ALIGNMENT, MAX_ARRAYS, Block, CannotCross
from eigengrade.boundary.messages import Reply, Request
from eigengrade.boundary.values import Node, decode, encode

MAX_TREE = 8 * 2**20
MAX_BLOCK = 64 * 2**20
WINDOW = 2**20
OFFSET = 2048  # some AMD processors copy slowly from the start of a page to where malloc puts a large block

_SIZES = struct.Struct("<QQ")  # of the tree and of the block after it
_ENCODER = msgspec.msgpack.Encoder()
_DECODER = msgspec.msgpack.Decoder(tuple[Request | Reply, Node])


class Malformed(Exception):
    pass


class TooLarge(Exception):
    pass


def new_window() -> IO[bytes]:
    """For both ends of one channel, and no other."""
    file = open(os.memfd_create("window"), "wb") if hasattr(os, "memfd_create") else tempfile.TemporaryFile()  # noqa: SIM115
    file.truncate(OFFSET + WINDOW)
    return file


class Channel:
    def __init__(
        self, connection: socket.socket, window: int, waiting: Callable[[], None] = lambda: None, tick: float = 0
    ) -> None:
        """`waiting` is called at each turn, and every `tick` seconds while one lasts. It raises to give up."""
        for timeout in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO) if tick else ():  # Python's own would poll first
            connection.setsockopt(socket.SOL_SOCKET, timeout, struct.pack("ll", *divmod(int(tick * 1e6), 10**6)))
        self._socket, self._waiting = connection, waiting
        self._window = memoryview(mmap.mmap(window, OFFSET + WINDOW))[OFFSET:]
        self._sizes = memoryview(bytearray(_SIZES.size))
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
        filled = 0
        buffers[:0] = memoryview(tree), bytes(-len(tree) % ALIGNMENT)
        for part in buffers:
            while len(part) > (room := WINDOW - filled):
                self._window[filled:] = part[:room]
                part, filled = part[room:], 0
                self._give_turn(len(tree), total)
                self._await_turn()
            self._window[filled : filled + len(part)] = part
            filled += len(part)
        self._give_turn(len(tree), total)

    def receive(self) -> tuple[Any, Any]:
        """Raises EOFError if the other side has gone, and Malformed for anything but a message."""
        size, total = self._await_turn()
        if size > MAX_TREE or total > MAX_BLOCK:
            raise Malformed("too large")
        start, self.last_size = size + -size % ALIGNMENT, size + total
        data = np.empty(start + total, np.uint8)
        view = data.data
        for at in range(0, len(view), WINDOW):
            if at:
                self._give_turn(0, 0)
                self._await_turn()
            view[at : at + WINDOW] = self._window[: len(view) - at]
        try:
            message, tree = _DECODER.decode(view[:size])
            return message, decode(tree, Block(data, start))
        except MemoryError:
            raise
        except Exception as error:
            raise Malformed(type(error).__name__) from error

    def close(self) -> None:
        self._window.release()
        self._socket.close()

    def _give_turn(self, size: int, total: int) -> None:
        self._transfer(self._socket.send, _SIZES.pack(size, total))

    def _await_turn(self) -> tuple[int, ...]:
        self._transfer(self._socket.recv_into, self._sizes)
        return _SIZES.unpack(self._sizes)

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
