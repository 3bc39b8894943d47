"""Taking pandas objects apart into plain values, and building them again."""

import re
from typing import Any

import numpy as np
import pandas as pd

NUMBERS = "biufc"
EXTENSION_DTYPE = re.compile(r"str|string|boolean|U?Int\d+|Float\d+|datetime64\[\w+, [\w/+:-]+\]")


def take_apart(value: Any) -> tuple[Any, ...] | None:
    if value is pd.NA or value is pd.NaT:
        return ("missing", value is pd.NA)
    if isinstance(value, pd.DataFrame):
        dtype, *others = set(value.dtypes) or {None}
        if isinstance(dtype, np.dtype) and dtype.kind in NUMBERS and not others:  # one array, not one for each column
            return ("matrix", value.index, value.columns, value.to_numpy())
        return ("frame", value.index, value.columns, [_column(column) for _, column in value.items()])
    if isinstance(value, pd.Series):
        return ("series", value.index, value.name, _column(value))
    if isinstance(value, pd.MultiIndex):
        return ("multi", [value.get_level_values(level) for level in range(value.nlevels)])
    if isinstance(value, pd.RangeIndex):
        return ("range", value.name, range(value.start, value.stop, value.step))
    if isinstance(value, pd.IntervalIndex):
        return ("intervals", value.left, value.right, value.closed, value.name)
    if isinstance(value, pd.Index):
        return ("index", value.name, _column(value))
    if isinstance(value, pd.Timestamp):
        return ("timestamp", value.isoformat())
    if isinstance(value, pd.Timedelta):
        return ("duration", value.to_timedelta64())
    if isinstance(value, pd.Interval):
        return ("interval", value.left, value.right, value.closed)
    return None


def build(kind: str, *parts: Any) -> Any:
    match kind, parts:
        case "missing", [is_na]:
            return pd.NA if is_na else pd.NaT
        case "matrix", [pd.Index() as index, pd.Index() as labels, np.ndarray(ndim=2) as values]:
            return pd.DataFrame(values, index, labels, values.dtype, copy=False)
        case "frame", [pd.Index() as index, pd.Index() as labels, list(columns)]:
            frame = pd.DataFrame(dict(enumerate(_series(column, index) for column in columns)), index)
            frame.columns = labels
            return frame
        case "series", [pd.Index() as index, name, column]:
            series = _series(column, index)
            series.name = name
            return series
        case "multi", [list(levels)] if all(isinstance(level, pd.Index) for level in levels) and len(levels) <= 32:
            return pd.MultiIndex.from_arrays(levels)
        case "duration", [np.timedelta64() as length]:
            return pd.Timedelta(length)
        case "range", [name, range() as numbers]:
            return pd.RangeIndex.from_range(numbers, name=name)
        case "index", [name, column]:
            series = _series(column, pd.RangeIndex(len(column[1])))
            return pd.Index(series, dtype=series.dtype, name=name, tupleize_cols=False)
        case "intervals", [pd.Index() as left, pd.Index() as right, str(closed), name]:
            return pd.IntervalIndex.from_arrays(left, right, closed, name)
        case "timestamp", [str(text)]:
            return pd.Timestamp(text)
        case "interval", [left, right, str(closed)]:
            return pd.Interval(left, right, closed)
    raise ValueError("not a pandas object")


def _column(values: Any) -> tuple[Any, ...]:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return ("category", values.array.codes, values.dtype.categories, values.dtype.ordered)
    if isinstance(values.dtype, np.dtype):
        return ("numpy", values.to_numpy())
    dtype = str(values.dtype)
    return (dtype if EXTENSION_DTYPE.fullmatch(dtype) else "numpy", values.to_numpy(dtype=object))


def _series(column: Any, index: Any) -> Any:
    dtype, values, *more = column
    if not isinstance(values, np.ndarray) or values.shape != (len(index),):
        raise ValueError("bad column")
    if dtype == "category":
        return pd.Series(pd.Categorical.from_codes(values, *more), index)
    if dtype != "numpy" and not EXTENSION_DTYPE.fullmatch(dtype):
        raise ValueError("bad dtype")
    return pd.Series(values, index, values.dtype if dtype == "numpy" else dtype)
