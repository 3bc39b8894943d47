"""What an answer was called with: showing it, and finding what the failing calls have in common."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

SMALL = 40  # entries


class Call(NamedTuple):
    arguments: dict[str, Any]
    result: Any = None


def named(parameters: list[str], args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    names = [*parameters, *(f"argument {number}" for number in range(len(parameters) + 1, len(args) + 1))]
    return dict(zip(names, args, strict=False)) | kwargs


def show_input(call: Call) -> str:
    """Empty unless it is small."""
    lines = []
    for name, value in call.arguments.items():
        if callable(value) or isinstance(value, np.random.Generator):
            continue
        if np.prod(getattr(value, "shape", 1)) > SMALL:
            return ""
        text = np.array2string(value, precision=6, separator=", ") if isinstance(value, np.ndarray) else repr(value)
        lines.append(f"{name} =\n{text}" if "\n" in text else f"{name} = {text}")
    return "\n".join(["Input:", *lines]) if lines and sum(map(len, lines)) < 1_000 else ""


def shapes(call: Call) -> str:
    return ", ".join(
        f"{name} of shape {tuple(value.shape)}" for name, value in call.arguments.items() if getattr(value, "ndim", 0)
    )


def sizes(call: Call) -> dict[str, int]:
    """The numbers that a result's size or scale is likely to come from, in words."""
    found = {name: int(value) for name, value in call.arguments.items() if isinstance(value, int | np.integer)}
    for name, value in call.arguments.items():
        match getattr(value, "shape", ()):
            case (rows, columns):
                found |= {f"the number of rows of {name}": rows, f"the number of columns of {name}": columns}
            case (length,):
                found[f"the length of {name}"] = length
    return found


def what_separates(passing: list[Call], failing: list[Call], only_kinds: bool) -> str:
    """Something that is true of every failing call and of no passing one, in words."""
    if not passing or not failing:
        return ""
    traits = _KINDS_OF_INPUT + _ACCIDENTS * (len(passing) > 2 and not only_kinds)  # few calls share these by chance
    shared = set.intersection(*(set(_traits(call, traits)) for call in failing))
    shared -= {trait for call in passing for trait in _traits(call, traits)}
    if found := [trait for trait in _traits(failing[0], traits) if trait in shared]:
        also = [trait for trait in found[1:] if "NumPy integer" in trait]  # which cases tend to try along with a 1
        return f"In these cases it fails only where {' and '.join([found[0], *also])}."
    for words, size in () if only_kinds else sizes(passing[0]).items():
        is_constant = len(passing) > 1 and all(sizes(call).get(words) == size for call in passing)
        if is_constant and len(failing) > 1 and all(sizes(call).get(words, size) != size for call in failing):
            return f"In these cases it works only where {words} is {size}."
    return ""


def ignored_argument(calls: list[Call]) -> str:
    """A number that was varied while all else stayed, with no effect on the result."""

    def others(call: Call, name: str) -> str:
        return repr([value for key, value in call.arguments.items() if key != name])

    for name in calls[0].arguments if calls else ():
        alike = [call for call in calls if others(call, name) == others(calls[0], name) and call.result is not None]
        values = {value for call in alike if isinstance(value := call.arguments.get(name), int | float)}
        if len(values) > 1 and len({repr(call.result) for call in alike}) == 1:
            return f"Your result is the same whether {name} is {min(values):g} or {max(values):g}."
    return ""


def _traits(call: Call, traits: list[Callable[[np.ndarray], Any]]) -> Iterator[str]:
    tables = {
        name: np.asarray(v) for name, v in call.arguments.items() if getattr(v, "ndim", 0) and np.prod(v.shape) < 10**6
    }
    for describe in traits:
        for name, table in tables.items():
            if table.dtype.kind in "biuf" and table.size and (trait := describe(table)):
                yield f"{name} {trait}"
    for name, value in call.arguments.items():
        yield from [f"{name} is 1"] * (isinstance(value, int | np.integer) and bool(value == 1))
        yield from [f"{name} is a NumPy integer"] * isinstance(value, np.integer)


def _magnitude(table: np.ndarray) -> float:
    return float(np.abs(table.astype(float)).max())


_KINDS_OF_INPUT: list[Callable[[np.ndarray], Any]] = [
    lambda t: t.dtype.kind in "biu" and f"has the type {t.dtype}",
    lambda t: t.dtype.kind in "biu" and "holds integers or booleans",
    lambda t: t.dtype == np.float32 and "has the type float32",
    lambda t: t.dtype != float and "has another type than float64",
    lambda t: t.ndim == 2 and len(t) == 1 and "has a single row",
    lambda t: 0 < _magnitude(t) < 1e-4 and "holds tiny numbers",
]
_ACCIDENTS: list[Callable[[np.ndarray], Any]] = [
    lambda t: t.ndim == 2 and t.shape[1] == 1 and "has a single column",
    lambda t: t.ndim == 2 and t.shape[0] < t.shape[1] and "has more columns than rows",
    lambda t: t.ndim == 2 and ("is square" if t.shape[0] == t.shape[1] else "is not square"),
    lambda t: _magnitude(t) > 1e5 and "holds huge numbers",
    lambda t: not _magnitude(t) and "is all zeros",
    lambda t: t.ndim == 2 and len(t) > 1 and (t == t[0]).all(axis=0).any() and "has a constant column",
    lambda t: t.ndim == 1 and not t.all() and "holds a zero",
    lambda t: len(t) >= 200 and "has hundreds of rows",
]
