"""Checking how an answer behaves, beyond what it returns."""

import copy
import os
import time
import tracemalloc
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Any

import numpy as np

from .arrays import array
from .failures import Failure, Misbehaviour

SEED_VARIABLE = "EIGENGRADE_SEED"

# Set only while `grader.check` runs, which makes the estimates once every case has passed.
Estimate = Callable[[], tuple[float, float]]
speed_estimates: ContextVar[list[Estimate] | None] = ContextVar("speed_estimates", default=None)


def seeded(stream: int = 0) -> np.random.Generator:
    """The same generator in every grading run. `eigengrade audit` varies it, to show that no verdict is luck."""
    return np.random.default_rng(int(os.environ.get(SEED_VARIABLE, 0)) * 2**16 + stream)


def call(answer: Callable[..., Any], *args: Any) -> Any:
    """Call an answer on copies, so that it cannot spoil the test's own data."""
    if hasattr(answer, "call_on_copies"):  # the judge's stand-in, whose arguments are copied anyway
        return answer.call_on_copies(args)[0]
    return answer(*copy.deepcopy(args))


def unchanged(answer: Callable[..., Any], **arguments: Any) -> Any:
    """Call an answer, by position, and fail if it modifies an argument. Returns its result."""
    orders: Any = "FC" if any(getattr(value, "ndim", 0) > 1 for value in arguments.values()) else "C"
    for order in orders:
        # Whether a library copies an array or works in it often depends on its layout in memory.
        copies = {
            name: value.copy(order) if isinstance(value, np.ndarray) else copy.deepcopy(value)
            for name, value in arguments.items()
        }
        result = answer(*copies.values())
        for name, before in arguments.items():
            if not isinstance(before, np.random.Generator) and not _identical(before, copies[name]):
                message = f"Expected {name} to be left as it was, but the call modified it."
                hint = f"You change the caller's {name}. Assigning into it, -= and sort work in place: use a copy."
                raise Misbehaviour(message, f"{name} is modified", hint=hint)
    return result


def only_given_generator(draw: Callable[[np.random.Generator], Any], shape: tuple[int, ...]) -> None:
    """`draw(rng)` takes all its randomness from `rng`, and moves it on."""
    rng = seeded(1)
    first, following, again, other = (array(draw(g), shape, "the draws") for g in (rng, rng, seeded(1), seeded(2)))
    if not np.allclose(first, again, rtol=1e-9, atol=0):
        message = "Expected the same draws from two generators with the same seed, but they differ."
        raise Misbehaviour(message, "other randomness", hint="Some of your randomness is not from the given generator.")
    if np.array_equal(first, other):
        message = "Expected different draws from different seeds, but they are the same."
        raise Misbehaviour(message, "ignores the seed", hint="The given generator has no effect on your result.")
    if np.array_equal(first, following):
        message = "Expected new draws from a second call with one generator, but they repeat."
        raise Misbehaviour(message, "rewinds", hint="You draw from a copy of the given generator, or set it back.")


def within_memory(megabytes: float, answer: Callable[..., Any], *args: Any) -> Any:
    """Call an answer, and fail if it holds more than this much in arrays and objects at once."""
    if hasattr(answer, "call_on_copies"):
        result, peak = answer.call_on_copies(args, measure=True)
    else:
        copies = copy.deepcopy(args)
        result, peak = peak_memory(lambda: answer(*copies))
    if peak > megabytes * 2**20:
        raise Failure(
            f"Expected at most {megabytes:g} MB in use at once, but the call used {peak / 2**20:.0f} MB.", "memory"
        )
    return result


def peak_memory(action: Callable[[], Any]) -> tuple[Any, int]:
    tracemalloc.start()
    try:
        return action(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def warn_if_slow(answer: Callable[..., Any], arguments: Callable[[float], tuple[Any, ...]]) -> None:
    """Have `grader.check` warn if the answer looks too slow or too large. Does nothing in the grader.

    `arguments(share)` makes inputs whose every dimension is that share of the largest graded one.
    """
    if (estimates := speed_estimates.get()) is not None:
        estimates.append(lambda: _estimate(answer, arguments))


def _estimate(answer: Callable[..., Any], arguments: Callable[[float], tuple[Any, ...]]) -> tuple[float, float]:
    """Seconds and megabytes at full size, extrapolated from growing inputs once they are large enough to measure."""
    times: list[float] = []
    for share in (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2):
        args = arguments(share)
        start = time.thread_time()
        answer(*args)
        times.append(time.thread_time() - start)
        if len(times) > 1 and times[-1] > 0.04:
            break
    peaks = [peak_memory(partial(answer, *arguments(size)))[1] / 2**20 for size in (1 / 32, 1 / 32, 1 / 16)]
    return _extrapolate(times, share) if times[-1] > 0.04 else 0, _extrapolate(peaks, 1 / 16)


def _extrapolate(measured: list[float], share: float) -> float:
    growth = np.clip(measured[-1] / max(measured[-2], 1e-6), 1, 16)
    return float(measured[-1] * growth ** np.log2(1 / share))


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
