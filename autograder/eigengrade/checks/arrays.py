"""Comparing values. Each check climbs one ladder: defined, type, shape, finite, values."""

import numbers
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from .failures import Compared, Failure

TOLERANCE = 1e-9
FLOAT = np.dtype(float)
BLOCK = 30_000  # entries

_NONE = "The result is None. A function gives that if it ends without return, and so do methods that work in place."
_COMPLEX = "Your result holds complex numbers. Solvers for general matrices give those, if only by rounding."
_NOT_FINITE = {
    True: "Your result holds NaN, which comes from 0 / 0, the root of a negative number, or a missing value.",
    False: "Your result holds an infinity, which comes from dividing by zero or from an overflow.",
}


def parts(result: Any, *names: str) -> tuple[Any, ...]:
    """Unpack a tuple or list that should hold one value for each name."""
    wanted = f"({', '.join(names)})"
    defined(result, wanted)
    if not isinstance(result, tuple | list) or len(result) != len(names):
        got = describe_value(result)
        hint = f"You return {got}, where {len(names)} things are wanted: {', '.join(names)}."
        raise Failure(f"Expected the {len(names)} values {wanted}, but got {got}.", f"{wanted} is {got}", hint=hint)
    return tuple(result)


def array(value: Any, shape: tuple[int, ...], name: str = "the result", *, fixed: bool = False) -> np.ndarray:
    """Any array-like of real, finite numbers with exactly this shape, as float64. Nothing broadcasts.

    `fixed` says that the values leave no freedom, so they help to recognise a mistake of shape.
    """
    values = value if type(value) is np.ndarray and value.dtype is FLOAT else _real_numbers(value, name)
    if values.shape != tuple(shape):
        wanted = f"have shape {tuple(shape)}" if shape else "be a single number"
        message = f"Expected {name} to {wanted}, but it has shape {values.shape}."
        failure = Failure(message, f"{name} has shape {values.shape}", values if fixed else None)
        failure.compared = Compared(name, values, tuple(shape))
        raise failure
    if np.count_nonzero(np.isfinite(values)) < values.size:
        index = _first(~np.isfinite(values))
        raise Failure(
            f"Expected {name} to be finite, but {_entry(index)} is {values[index]}.",
            f"{name} is not finite",
            np.nan_to_num(values, posinf=0, neginf=0) if fixed else None,
            hint=_NOT_FINITE[bool(np.isnan(values[index]))],
        )
    return values


def close(
    actual: Any, expected: Any, name: str = "the result", *, tolerance: float = TOLERANCE, scale: float | None = None
) -> None:
    """Every |actual - expected| <= tolerance * scale. The scale defaults to the largest |expected|."""
    wanted = np.asarray(expected, dtype=float)
    usual = type(actual) is np.ndarray and actual.dtype is FLOAT and actual.shape == wanted.shape
    if usual and _within(actual, wanted, tolerance, scale):
        return
    with comparing(name, actual, wanted):
        if not (finite := np.isfinite(wanted)).all():
            actual, wanted = _without_infinities(_real_numbers(actual, name), wanted, finite, name)
        values = array(actual, wanted.shape, name, fixed=True)
        _compare(values, wanted, name, tolerance, scale, evidence=values)


def same_up_to_sign(actual: Any, expected: Any, name: str = "the result", *, tolerance: float = TOLERANCE) -> None:
    """Like `close`, but each column, or a whole vector, may have its sign flipped."""
    wanted = np.asarray(expected, dtype=float)
    with comparing(name, actual, wanted, up_to_sign=True):
        values = array(actual, wanted.shape, name)
        signs = np.where((values * wanted).sum(axis=0) < 0, -1.0, 1.0)
        _compare(values, wanted * signs, f"{name} (up to sign)", tolerance, None, evidence=np.abs(values))


@contextmanager
def comparing(name: str, got: Any, wanted: np.ndarray | None, up_to_sign: bool = False) -> Iterator[None]:
    """Adds to a failure what the result should have been."""
    try:
        yield
    except Failure as failure:
        with suppress(Failure):
            if wanted is not None and got is not None and np.isfinite(wanted).all():
                failure.compared = Compared(name, _real_numbers(got, name), wanted.shape, wanted, up_to_sign)
        raise


def largest(values: np.ndarray) -> float:
    """The largest magnitude, or NaN if there is one. A large array is not copied."""
    if values.size <= BLOCK:
        return float(np.maximum.reduce(np.abs(values), None, initial=0))
    return max(float(values.max()), -float(values.min()))


def in_blocks(*arrays: np.ndarray) -> list[tuple[np.ndarray, ...]]:
    """The same few rows of each array at a time, so that temporary results stay in the processor's cache."""
    if arrays[0].size <= BLOCK:
        return [arrays]
    rows = max(BLOCK * len(arrays[0]) // arrays[0].size, 1)
    return [tuple(array[start : start + rows] for array in arrays) for start in range(0, len(arrays[0]), rows)]


def _without_infinities(values: np.ndarray, wanted: np.ndarray, finite: np.ndarray, name: str) -> tuple[Any, Any]:
    """An expected infinity or NaN has to be met exactly. Zeros then stand in for both."""
    if values.shape != wanted.shape:
        return values, wanted
    if (missed := ~finite & ~np.isclose(values, wanted, equal_nan=True)).any():
        index = _first(missed)
        message = f"Expected {wanted[index]} for {_entry(index)} of {name}, but got {values[index]:.6g}."
        raise Failure(message, f"{name} misses an infinity or NaN")
    return np.where(finite, values, 0), np.where(finite, wanted, 0)


def _within(values: np.ndarray, wanted: np.ndarray, tolerance: float, scale: float | None) -> bool:
    """False for anything that is not finite. Exact equality, which is common, is the quickest to see."""
    allowed = None
    for got, expected in in_blocks(values, wanted):
        if np.count_nonzero(got != expected):
            allowed = allowed or tolerance * (largest(wanted) if scale is None else scale)
            with np.errstate(all="ignore"):
                if not largest(got - expected) <= allowed < np.inf:
                    return False
    return True


def _compare(
    values: np.ndarray, wanted: np.ndarray, name: str, tolerance: float, scale: float | None, evidence: np.ndarray
) -> None:
    if _within(values, wanted, tolerance, scale):
        return
    allowed = tolerance * (largest(wanted) if scale is None else scale)
    with np.errstate(over="ignore"):
        error = np.abs(values - wanted)
    index = _first(error == error.max())
    digits = 6 if error[index] > 1e-4 * abs(wanted[index]) else 14
    message = f"Expected {wanted[index]:.{digits}g} for {_entry(index)} of {name}, but got {values[index]:.{digits}g}."
    if values.ndim:
        message += f" {np.count_nonzero(error > allowed):,} of {values.size:,} entries are off."
    if 1 < values.size <= 24 and digits == 6:
        message += f"\nExpected:\n{_show(wanted)}\nGot:\n{_show(values)}"
    # Tiny errors, such as those of float32, only match mistakes that are just as tiny.
    slack = min(1e-5 * max(largest(evidence), largest(wanted)), float(error[index]) / 4)
    raise Failure(message, f"{name} has wrong values", evidence, slack)


def defined(value: Any, name: str) -> None:
    if value is None or value is ...:
        hint = "A ... has not been replaced yet." if value is ... else _NONE
        raise Failure(f"Expected {name}, but got {value}.", f"{name} is {value}", hint=hint)


def _without_tensors(value: Any) -> Any:
    """As they reach the judge. NumPy refuses one that tracks gradients."""
    if isinstance(value, list | tuple):
        return list(map(_without_tensors, value))
    return np.asarray(value.detach()) if hasattr(value, "detach") else value


def _real_numbers(value: Any, name: str) -> np.ndarray:
    defined(value, name)
    value = _without_tensors(value) if "torch" in sys.modules else value
    try:
        # Lists go through objects, so that one long text among many never makes a huge array of characters.
        mixed = isinstance(value, list | tuple) and not all(getattr(row, "dtype", None) is FLOAT for row in value)
        values = np.asarray(value, dtype=object if mixed else None)
        kinds = set(map(type, values.flat)) if values.dtype == object else {values.dtype.type}
        if np.ndarray in kinds:  # numbers that come as arrays of no dimensions
            kinds = {type(entry[()] if isinstance(entry, np.ndarray) else entry) for entry in values.flat}
        if all(issubclass(kind, numbers.Real | np.bool_) for kind in kinds):
            return values.astype(float, copy=False)
        is_complex = all(issubclass(kind, numbers.Complex | np.bool_) for kind in kinds)
        if is_complex and not (values := values.astype(complex)).imag.any():
            return values.real.copy()  # whether `np.linalg.eig` gives these a complex type depends on NumPy's version
        got = "complex numbers" if is_complex else describe_value(value)
    except (ValueError, TypeError, OverflowError):
        got = describe_value(value)
    hint = _COMPLEX if got == "complex numbers" else f"Your result is {got}, which does not hold plain numbers."
    raise Failure(f"Expected {name} to hold real numbers only, but got {got}.", f"{name} holds {got}", hint=hint)


def describe_value(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}" + ("" if value.dtype.kind in "biuf" else f" and type {value.dtype}")
    size = f" of length {len(value)}" if isinstance(value, tuple | list) else ""
    return f"a {type(value).__name__}{size}"


def _first(mask: np.ndarray) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(np.argmax(mask), mask.shape))


def _entry(index: tuple[int, ...]) -> str:
    return f"entry {list(index)}" if index else "the value"


def _show(values: np.ndarray) -> str:
    return np.array2string(values, precision=4, suppress_small=largest(values) > 0.01)
