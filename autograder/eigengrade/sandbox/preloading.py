"""Importing a library ahead of any notebook, so that it behaves as if a cell in Jupyter had imported it."""

import builtins
import importlib
from types import SimpleNamespace

from eigengrade.sandbox.shell import close_figures


def import_as_in_jupyter(name: str) -> None:
    if name == "pandas":  # it prints wide tables in another way unless it finds a kernel now
        vars(builtins)["get_ipython"] = lambda: SimpleNamespace(kernel=None)
    try:
        module = importlib.import_module(name)
    finally:
        vars(builtins).pop("get_ipython", None)
    if name == "IPython":
        importlib.import_module("eigengrade.sandbox.ipython").start_ipython()
    elif name == "matplotlib.pyplot":
        vars(module)["show"] = lambda *args, **options: close_figures()
