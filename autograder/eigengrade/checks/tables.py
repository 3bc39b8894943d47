"""Comparing pandas tables: numbers, text, dates, categories and missing values."""

import datetime
import numbers
from typing import Any

import numpy as np

from .arrays import TOLERANCE, comparing, defined, describe_value
from .failures import Failure


def same_table(
    actual: Any, expected: Any, name: str = "the table", *, tolerance: float = TOLERANCE, ordered: bool = True
) -> None:
    """A DataFrame or Series with the expected labels and entries. Numbers are close, relative to their column.

    Without `ordered`, rows may come in any order, and row labels that are mere positions are ignored.
    """
    defined(actual, name)
    if not isinstance(actual, type(expected)):
        got, kind = describe_value(actual), type(expected).__name__
        hint = f"You return {got}, where a {kind} with its labels is wanted."
        raise Failure(f"Expected {name} to be a {kind}, but got {got}.", f"{name} is {got}", hint=hint)
    if expected.ndim == 2 and list(actual.columns) != list(expected.columns):
        transposed = set(actual.columns) == set(expected.index) and set(actual.index) == set(expected.columns)
        raise _other_labels(name, "column", actual.columns, expected.columns, transposed)
    has_labels = ordered or expected.index.names != [None] or expected.index.dtype.kind not in "iu"
    if not ordered:
        actual, expected = _sorted(actual, has_labels), _sorted(expected, has_labels)
    if has_labels and list(map(_plain, actual.index)) != list(map(_plain, expected.index)):
        raise _other_labels(name, "row", actual.index, expected.index, False)
    if len(actual) != len(expected):
        more = "more" if len(actual) > len(expected) else "fewer"
        message = f"Expected {name} to have {len(expected):,} rows, but it has {len(actual):,}."
        raise Failure(message, f"{name} has {len(actual)} rows", hint=f"Your table has {more} rows than it should.")
    _same_entries(actual, expected, name, tolerance)


def _same_entries(actual: Any, expected: Any, name: str, tolerance: float) -> None:
    got, wanted = (_numbers(table) for table in (actual, expected))
    if got is not None and wanted is not None:
        wrong = _differ(got, wanted, tolerance)
    else:
        pairs = zip(_columns(actual), _columns(expected), strict=True)
        wrong = np.column_stack([_column_differs(*pair, tolerance) for pair in pairs])
    if not wrong.any():
        return
    row, column = np.argwhere(wrong.reshape(len(expected), -1))[0]
    mine, right = (_plain(_columns(table)[column].iloc[row]) for table in (actual, expected))
    where = f"row {_plain(expected.index[row])!r}" + (
        f", column {_plain(expected.columns[column])!r}" if expected.ndim == 2 else ""
    )
    count = f"{np.count_nonzero(wrong):,} of {wrong.size:,} entries differ."
    message = f"Expected {_shown(right)} in {where} of {name}, but got {_shown(mine)}. {count}"
    hint = ""
    if mine is None:
        hint = f"Your table has missing values where none belong, first in {where}."
    elif right is not None and _kind(mine) != _kind(right):
        hint = f"Your table holds {_kind(mine)} where it should hold {_kind(right)}, first in {where}."
    elif isinstance(mine, str) and mine.strip().casefold() == right.strip().casefold():
        hint = f"Your text differs in case or in spaces, first in {where}."
    evidence = None if got is None else np.nan_to_num(got, nan=-1, posinf=0, neginf=0)
    kind = f"{name} has {_shown(mine)} in {where}" if got is None else f"{name} has wrong values"
    with comparing(name, got, wanted):
        raise Failure(message, kind, evidence, hint=hint)


def _columns(table: Any) -> list[Any]:
    return [table] if table.ndim == 1 else [column for _, column in table.items()]


def _numbers(table: Any) -> np.ndarray | None:
    if all(dtype.kind in "biuf" for dtype in ([table.dtype] if table.ndim == 1 else set(table.dtypes))):
        return table.to_numpy(float, na_value=np.nan)
    return None


def _differ(got: np.ndarray, wanted: np.ndarray, tolerance: float) -> np.ndarray:
    scale = np.abs(np.nan_to_num(wanted, posinf=0, neginf=0))
    # A column that is all zeros, or all rounding errors, takes its scale from the table.
    allowed = tolerance * np.where(
        (own := scale.max(axis=0, initial=0)) > 1e-12 * (top := scale.max(initial=0)), own, top
    )
    return ~np.isclose(got, wanted, rtol=0, atol=allowed, equal_nan=True)


def _column_differs(actual: Any, expected: Any, tolerance: float) -> np.ndarray:
    got, wanted = (list(map(_plain, column)) for column in (actual, expected))
    if all(value is None or isinstance(value, numbers.Real) for value in (*got, *wanted)):
        return _differ(np.array(got, float), np.array(wanted, float), tolerance)
    return np.array(
        [not np.array_equal(a, b) if isinstance(a, np.ndarray) else a != b for a, b in zip(got, wanted, strict=True)],
        bool,
    )


def _plain(value: Any) -> Any:
    """Every kind of missing value is None, and a date is its midnight."""
    if isinstance(value, str | tuple | list | np.ndarray):
        return value
    if type(value).__name__ == "NAType" or value != value:
        return None
    if isinstance(value, complex) and not value.imag:
        return float(value.real)
    if type(value) is datetime.date:
        return datetime.datetime.combine(value, datetime.time())
    return value.item() if isinstance(value, np.number | np.bool_) else value


def _sorted(table: Any, with_labels: bool) -> Any:
    def key(value: Any) -> tuple[Any, ...]:
        value = _plain(value)
        return (0, float(f"{value:.6g}")) if isinstance(value, numbers.Real) else (1, str(value))

    columns = [[*map(key, column)] for column in ([table.index] * with_labels + _columns(table))]
    return table.iloc[sorted(range(len(table)), key=lambda row: [column[row] for column in columns])]


def _other_labels(name: str, axis: str, labels: Any, wanted: Any, transposed: bool) -> Failure:
    got, right = ([_plain(label) for label in found] for found in (labels, wanted))
    got_set, right_set = set(got), set(right)
    missing, extra = [label for label in right if label not in got_set], [x for x in got if x not in right_set]
    if transposed:
        hint = "Your rows and columns have changed places."
    elif not missing and not extra:
        hint = f"Your {axis}s are " + ("the right ones, in another order." if len(got) == len(right) else "repeated.")
    elif not missing or not extra:
        hint = f"Your table {'lacks' if missing else 'has extra'} {axis}s, such as {(missing or extra)[0]!r:.60}."
    elif got == list(range(len(got))):
        hint = f"Your {axis}s are numbered from 0, so their labels were lost on the way."
    elif labels.nlevels != wanted.nlevels:
        hint = f"Your {axis} labels have {labels.nlevels} levels, where they should have {wanted.nlevels}."
    elif list(map(str, sorted(got, key=str))) == list(map(str, sorted(right, key=str))):
        hint = f"Your {axis} labels are {_kind(got[0])}, where they should be {_kind(right[0])}."
    else:
        hint = ""
    message = f"Expected {name} to have the {axis} labels {_some(right)}, but it has {_some(got)}."
    return Failure(message, f"{name} has {axis}s {_some(got)}", hint=hint)


def _kind(value: Any) -> str:
    kinds = {str: "text", numbers.Real: "numbers", datetime.datetime: "dates"}
    return next((words for kind, words in kinds.items() if isinstance(value, kind)), type(value).__name__)


def _shown(value: Any) -> str:
    return "a missing value" if value is None else f"{value:.10g}" if isinstance(value, float) else f"{value!r:.100}"


def _some(labels: list[Any]) -> str:
    return repr(labels[:8])[:300] + (f" and {len(labels) - 8} more" if len(labels) > 8 else "")
