"""`reference` in a master notebook, whose own names are the solution. Its first cell puts this folder on the path."""

import sys
from typing import Any


def __getattr__(name: str) -> Any:
    return getattr(sys.modules["__main__"], name)
