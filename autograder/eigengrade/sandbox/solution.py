"""The solution's code for earlier questions, run in names of its own beside a notebook that got them wrong."""

import copy
import random
from contextlib import suppress
from typing import Any

import numpy as np


class Solution:
    def __init__(self) -> None:
        self._names: dict[str, Any] = {"__name__": "__main__"}
        self._generators: Any = None

    def values(self, statements: list[str], names: list[str]) -> dict[str, Any]:
        """Run further. The random generators are left as the solution has them, as if its cells had been run."""
        if self._generators:
            random.setstate(self._generators[0])
            np.random.set_state(self._generators[1])
        else:
            random.seed(0)
            np.random.seed(0)
        for source in statements:
            with suppress(Exception):  # the worst that can come of it is that no marks are carried forward
                exec(compile(source, "<solution>", "exec"), self._names)
        self._generators = random.getstate(), np.random.get_state()
        return {name: _copy(self._names[name]) for name in names if name in self._names}


def _copy(value: Any) -> Any:
    try:
        return copy.deepcopy(value)
    except Exception:
        return value
