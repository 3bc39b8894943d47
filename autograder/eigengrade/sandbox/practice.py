"""First uses, made in the warm process so that no sandbox pays for them.

BLAS maps its buffers, Matplotlib finds its fonts, and Python specialises code as it runs.
"""

import io
import socket
import sys
from contextlib import closing
from typing import Any

import numpy as np

from eigengrade.boundary.channel import Channel
from eigengrade.boundary.messages import Call


def practise() -> None:
    """With whichever libraries are loaded."""
    np.linalg.eigh(np.ones((100, 100)) @ np.ones((100, 100)))
    values: list[Any] = [np.eye(2), np.random.default_rng(0), 1]
    if pandas := sys.modules.get("pandas"):
        values.append(pandas.DataFrame({"text": ["a", "b"], "number": [1, 2]}))
    sender, receiver = map(Channel, socket.socketpair())
    with closing(sender), closing(receiver):
        for _ in range(10):
            sender.send(Call("practice"), (tuple(values), {}))
            receiver.receive()
    for _ in range(3):
        if ipython := sys.modules.get("eigengrade.sandbox.ipython"):
            ipython.start_ipython().run_cell("pass")
        if "matplotlib.pyplot" in sys.modules:
            _practise_a_notebook()


def _practise_a_notebook() -> None:
    import matplotlib.pyplot as plt
    import pandas as pd
    from sklearn.linear_model import LogisticRegression

    table = pd.read_csv(io.StringIO("text,x,y\na,1,0.5\nb,2,1.5\nb,3,2.5"))
    repr(table[table["x"] > table["y"].mean()].sort_values("x").describe())
    table.groupby("x")["y"].mean().plot()
    table["text"].value_counts().plot.bar()
    table["y"].hist()
    plt.scatter(table["x"], table["y"])
    plt.close("all")
    LogisticRegression().fit(table[["x"]], table["text"])
