"""First uses, made in the warm process so that no sandbox pays for them.

BLAS maps its buffers, Matplotlib finds its fonts, and Python specialises code as it runs.
"""

import io
import socket
from contextlib import closing
from typing import Any

import numpy as np

from eigengrade.boundary.channel import Channel
from eigengrade.boundary.messages import Call


def practise(module: str) -> None:
    """With a library that has just been loaded, and with those of earlier tiers."""
    for _ in range(3 if module in _EXERCISES else 0):
        _EXERCISES[module]()


def _pass_values(*values: Any) -> None:
    sender, receiver = map(Channel, socket.socketpair())
    with closing(sender), closing(receiver):
        for _ in range(4):
            sender.send(Call("practice"), (values, {}))
            receiver.receive()


def _arrays() -> None:
    np.linalg.eigh(np.ones((100, 100)) @ np.ones((100, 100)))
    _pass_values(np.eye(2), np.random.default_rng(0), 1)


def _cell() -> None:
    from eigengrade.sandbox.ipython import start_ipython

    start_ipython().run_cell("pass")


def _table() -> Any:
    import pandas as pd

    _pass_values(table := pd.read_csv(io.StringIO("text,x,y\na,1,0.5\nb,2,1.5\nb,3,2.5")))
    return table


def _plots() -> None:
    import matplotlib.pyplot as plt

    table = _table()
    repr(table[table["x"] > table["y"].mean()].sort_values("x").describe())
    table.groupby("x")["y"].mean().plot()
    table["text"].value_counts().plot.bar()
    table["y"].hist()
    plt.scatter(table["x"], table["y"])
    plt.close("all")


def _model() -> None:
    from sklearn.linear_model import LogisticRegression

    LogisticRegression().fit((table := _table())[["x"]], table["text"])


_EXERCISES = {
    "numpy": _arrays,
    "IPython": _cell,
    "pandas": _table,
    "matplotlib.pyplot": _plots,
    "sklearn.linear_model": _model,
}
