"""First uses, made in the warm process so that no sandbox pays for them.

BLAS maps its buffers, Matplotlib finds its fonts, and Python specialises code as it runs.
"""

import socket
import sys
from contextlib import closing
from typing import Any

import numpy as np

from eigengrade.boundary.channel import Channel, new_window
from eigengrade.boundary.messages import Call


def practise() -> None:
    """With whichever libraries are loaded."""
    np.linalg.eigh(np.ones((100, 100)) @ np.ones((100, 100)))
    values: list[Any] = [np.eye(2), np.random.default_rng(0), 1]
    if pandas := sys.modules.get("pandas"):
        values.append(pandas.DataFrame({"text": ["a", "b"], "number": [1, 2]}))
    with new_window() as window:
        sender, receiver = (Channel(end, window.fileno()) for end in socket.socketpair())
    with closing(sender), closing(receiver):  # or every sandbox would share this window
        for _ in range(10):
            sender.send(Call("practice"), (tuple(values), {}))
            receiver.receive()
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.plot([0, 1])
        pyplot.close("all")
