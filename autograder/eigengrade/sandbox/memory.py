"""The memory limit, which counts the student's own objects and none of the copies that grading makes."""

import resource
import sys
from collections.abc import Callable

from eigengrade.boundary.channel import MAX_BLOCK

OUR_SHARE = 4 * MAX_BLOCK  # a call's arguments, what they were before it, and the reply


class MemoryLimit:
    """On address space. Only Linux has such a limit; elsewhere the supervisor watches."""

    def __init__(self, megabytes: int) -> None:
        if sys.platform == "linux":
            # Relative, because the libraries map far more than they use.
            with open("/proc/self/statm", "rb") as sizes:
                self._limit = int(sizes.read().split()[0]) * resource.getpagesize() + (megabytes << 20)
            ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
            self._ceiling = self._limit + OUR_SHARE if ceiling < 0 else min(ceiling, self._limit + OUR_SHARE)
            self._set(self._ceiling)

    def applied_to[Value](self, action: Callable[[], Value], ours: int = 0) -> Value:
        """`ours` is how many bytes we hold meanwhile."""
        if sys.platform != "linux":
            return action()
        outer = resource.getrlimit(resource.RLIMIT_AS)[0]
        self._set(min(self._limit + ours, self._ceiling))
        try:
            return action()
        finally:
            self._set(outer)

    def lifted_for[Value](self, action: Callable[[], Value]) -> Value:
        return self.applied_to(action, OUR_SHARE)

    def _set(self, limit: int) -> None:
        resource.setrlimit(resource.RLIMIT_AS, (limit, self._ceiling))
