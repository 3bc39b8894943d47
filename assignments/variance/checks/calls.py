"""Checking how an answer behaves, beyond what it returns."""

import copy
import os
import time
import tracemalloc
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import numpy as np

from .arrays import array
from .failures import Failure

SEED_VARIABLE = "EIGENGRADE_SEED"

# Set only while `grader.check` runs, which makes the estimates once every case has passed.
speed_estimates: ContextVar[list[Callable[[], float]] | None] = ContextVar("speed_estimates", default=None)


def seeded(stream: int = 0) -> np.random.Generator:
    """The same generator in every grading run. `eigengrade audit` varies it, to show that no verdict is luck."""
    return np.random.default_rng([int(os.environ.get(SEED_VARIABLE, 0)), stream])


def call(answer: Callable[..., Any], *args: Any) -> Any:
    """Call an answer on copies, so that it cannot spoil the test's own data."""
    if hasattr(answer, "call_on_copies"):  # the judge's stand-in, whose arguments are copied anyway
        return answer.call_on_copies(args)[0]
    return answer(*copy.deepcopy(args))


def unchanged(answer: Callable[..., Any], **arguments: Any) -> Any:
    """Call an answer, by position, and fail if it modifies an argument. Returns its result."""
    copies = copy.deepcopy(arguments)
    result = answer(*copies.values())
    for name, before in arguments.items():
        if not isinstance(before, np.random.Generator) and not _identical(before, copies[name]):
            raise Failure(f"Expected {name} to be left as it was, but the call modified it.", f"{name} is modified")
    return result


def only_given_generator(draw: Callable[[np.random.Generator], Any], shape: tuple[int, ...]) -> None:
    """`draw(rng)` takes all its randomness from `rng`, and moves it on."""
    rng = seeded(1)
    first, following, again, other = (array(draw(g), shape, "the draws") for g in (rng, rng, seeded(1), seeded(2)))
    if not np.allclose(first, again, rtol=1e-9, atol=0):
        raise Failure(
            "Expected the same draws from two generators with the same seed, but they differ.",
            "other randomness",
        )
    if np.array_equal(first, other):
        raise Failure("Expected different draws from different seeds, but they are the same.", "ignores the seed")
    if np.array_equal(first, following):
        raise Failure("Expected new draws from a second call with one generator, but they repeat.", "rewinds")


def within_memory(megabytes: float, answer: Callable[..., Any], *args: Any) -> Any:
    """Call an answer, and fail if it holds more than this much in arrays and objects at once."""
    if hasattr(answer, "call_on_copies"):
        result, peak = answer.call_on_copies(args, measure=True)
    else:
        copies = copy.deepcopy(args)
        result, peak = peak_memory(lambda: answer(*copies))
    if peak > megabytes * 2**20:
        raise Failure(
            f"Expected at most {megabytes:g} MB in use at once, but the call used {peak / 2**20:.0f} MB.",
            "memory",
        )
    return result


def peak_memory(action: Callable[[], Any]) -> tuple[Any, int]:
    tracemalloc.start()
    try:
        return action(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def warn_if_slow(answer: Callable[..., Any], arguments: Callable[[float], tuple[Any, ...]]) -> None:
    """Have `grader.check` warn if the answer looks too slow for the graded input. Does nothing in the grader.

    `arguments(share)` makes inputs whose every dimension is that share of the largest graded one.
    """
    if (estimates := speed_estimates.get()) is not None:
        estimates.append(lambda: _estimate_seconds(answer, arguments))


def _estimate_seconds(answer: Callable[..., Any], arguments: Callable[[float], tuple[Any, ...]]) -> float:
    """Time growing inputs until one takes long enough to measure, and extrapolate."""
    times: list[float] = []
    for share in (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2):
        args = arguments(share)
        start = time.thread_time()
        answer(*args)
        times.append(time.thread_time() - start)
        if len(times) > 1 and times[-1] > 0.04:
            growth = np.clip(times[-1] / max(times[-2], 1e-6), 2, 16)
            return float(times[-1] * growth ** np.log2(1 / share))
    return 0.0


def _identical(before: Any, after: Any) -> bool:
    if hasattr(before, "equals"):
        return before.equals(after)
    if isinstance(before, np.ndarray):
        return before.dtype == after.dtype and before.shape == after.shape and before.tobytes() == after.tobytes()
    if isinstance(before, dict):
        return _identical(list(before.items()), list(after.items()))
    if isinstance(before, list | tuple) and isinstance(after, list | tuple):
        return len(before) == len(after) and all(map(_identical, before, after))
    return before is after or before == after
