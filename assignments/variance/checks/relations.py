"""How a wrong array stands to the right one. Each rule says only what it sees, and so serves any question."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .failures import Compared
from .inputs import Call, sizes

LARGEST = 10**6  # entries
Same = Callable[[Any, Any], bool]


def relations(compared: Compared, call: Call) -> Iterator[str]:
    """Sentences about "it", the most telling first."""
    got, wanted = compared.got, compared.wanted

    def same(a: Any, b: Any) -> bool:
        if np.shape(a) != np.shape(b) or not np.size(b):
            return False
        if compared.up_to_sign and np.ndim(a):
            a = a * np.where((a * b).sum(axis=0) < 0, -1, 1)
        return bool(np.abs(a - b).max() <= 1e-7 * np.abs(b).max())

    if wanted is not None and max(got.size, wanted.size) <= LARGEST and np.isfinite(got).all():
        with np.errstate(all="ignore"):
            found = [*_misplaced(got, wanted, call, same)]
            if got.shape == wanted.shape and same(got, wanted):  # every rule that changes little would fit
                found = [w for w in _recomputed(got, wanted, call, same) if "digits" in w or "rounded" in w]
            elif got.shape == wanted.shape:
                found += [
                    *_rearranged(got, wanted, same),
                    *_recomputed(got, wanted, call, same),
                    *_in_part(got, wanted),
                ]
            else:
                found += _reshaped(got, wanted, same)
        yield from found
    if got.shape != compared.shape:
        yield from _other_sizes(got.shape, compared.shape, call)


def _arrays(values: Any) -> Iterator[tuple[Any, np.ndarray]]:
    for key, value in values:
        if getattr(value, "ndim", 0) and (array := np.asarray(value)).size <= LARGEST and array.dtype.kind in "biuf":
            yield key, array.astype(float)


def _misplaced(got: np.ndarray, wanted: np.ndarray, call: Call, same: Same) -> Iterator[str]:
    results = call.result[:4] if isinstance(call.result, tuple) and got.size > 1 else ()
    if any(same(part, wanted) for _, part in _arrays(enumerate(results))):
        yield "is among your results, but in another place. Check the order in which you return them"
    yield from (f"is just {name}, unchanged" for name, value in _arrays(call.arguments.items()) if same(got, value))
    if got.size > 1 and np.abs(got).max() <= 1e-12 * np.abs(wanted).max():
        yield "is zero everywhere"


def _reshaped(got: np.ndarray, wanted: np.ndarray, same: Same) -> Iterator[str]:
    shapes = f"has shape {got.shape} in place of {wanted.shape}"
    if same(got.squeeze(), wanted.squeeze()) and got.ndim != wanted.ndim:
        yield f"has the right numbers, but {'an extra' if got.ndim > wanted.ndim else 'lacks an'} axis of length 1"
    if same(got.T, wanted):
        yield "is transposed: its rows should be its columns"
    if got.size == wanted.size and (same(got.ravel(), wanted.ravel()) or same(got.ravel(), wanted.ravel("F"))):
        yield (
            "has the right numbers, but flattened into one row"
            if got.ndim == 1
            else f"has the right numbers, but {shapes}"
        )
    if wanted.ndim == 1 and same(got, np.diag(wanted)):
        yield "is a matrix with the right numbers on its diagonal, where just those numbers are wanted"
    if wanted.ndim == 2 and same(got, np.diag(wanted)):
        yield "is only the diagonal of the right matrix"
    if got.ndim == wanted.ndim + 1 and all(same(row, wanted) for row in got[:50]) and len(got):
        yield "repeats the right numbers in every row, where they are wanted once"
    for axis in range(wanted.ndim if got.ndim == wanted.ndim else 0):
        what, size = (
            ["rows", "columns", "layers"][min(axis, 2)] if got.ndim > 1 else "entries",
            min(got.shape[axis], wanted.shape[axis]),
        )
        if size and same(got.take(range(size), axis), wanted.take(range(size), axis)):
            yield f"starts right, but has too {'few' if size < wanted.shape[axis] else 'many'} {what}"
    for along in (None, *range(wanted.ndim)):
        for verb, reduced in (("summed", wanted.sum(along)), ("averaged", wanted.mean(along))):
            if wanted.size > 2 and np.abs(reduced).max() > 1e-6 * np.abs(wanted).max() and same(got, reduced):
                yield f"is the right result {verb} once more" + ("" if along is None else f", along axis {along}")


def _other_sizes(got: tuple[int, ...], wanted: tuple[int, ...], call: Call) -> Iterator[str]:
    known = sizes(call)

    def words(size: int, avoid: int | None = None) -> list[str]:
        return [text for text, value in known.items() if value == size != avoid]

    if not wanted:
        yield (
            "holds several numbers, where one is wanted"
            if np.prod(got) > 1
            else "is an array, where a number is wanted"
        )
    elif not got:
        yield f"is a single number, where an array of shape {wanted} is wanted. Was something reduced over all axes?"
    elif got == wanted[::-1]:
        yield "has its rows and columns the wrong way round"
    elif len(got) != len(wanted):
        yield f"has {len(got)} {'axis' if len(got) == 1 else 'axes'}, where it should have {len(wanted)}"
    for axis in range(len(got) if len(got) == len(wanted) else 0):
        what = "entries" if len(got) == 1 else ["rows", "columns", "layers"][min(axis, 2)]
        if got[axis] != wanted[axis]:
            for mine, right in itertools.product(words(got[axis]), words(wanted[axis])):
                yield f"has as many {what} as {mine}, where it should have as many as {right}"
            if abs(got[axis] - wanted[axis]) == 1:
                yield f"has one too {'many' if got[axis] > wanted[axis] else 'few'} {what}"
            for right in words(wanted[axis]):
                yield f"has {got[axis]} {what}, where it should have as many as {right}"


def _rearranged(got: np.ndarray, wanted: np.ndarray, same: Same) -> Iterator[str]:
    if got.ndim == 1 and len(np.unique(wanted)) > min(len(wanted) - 1, 2):
        yield from ["has the right numbers in reverse order"] * same(got[::-1], wanted)
        yield from ["has the right numbers in another order"] * same(np.sort(got), np.sort(wanted))
    if got.ndim == 2:
        yield from ["is transposed: its rows should be its columns"] * same(got.T, wanted)
        yield from ["has the right columns in reverse order"] * same(got[:, ::-1], wanted)
        yield from ["has the right rows in reverse order"] * same(got[::-1], wanted)
        yield from ["has both its rows and its columns in reverse order"] * same(got[::-1, ::-1], wanted)
        yield from ["is transposed, and in reverse order too"] * (
            same(got.T[:, ::-1], wanted) or same(got.T[::-1], wanted)
        )
        for what, a, b in (("columns", got, wanted), ("rows", got.T, wanted.T)):
            order = np.abs(a.T @ b / np.linalg.norm(a, axis=0)[:, None]).argmax(axis=0) if a.shape[1] <= 50 else []
            if len(set(order)) == a.shape[1] and same(a[:, order] if a is got else a[:, order].T, wanted):
                yield f"has the right {what} in another order"
        yield from ["has the right numbers in other places"] * (
            len(np.unique(wanted)) > 3 and same(np.sort(got, None), np.sort(wanted, None))
        )


def _recomputed(got: np.ndarray, wanted: np.ndarray, call: Call, same: Same) -> Iterator[str]:
    # With few distinct numbers, or only whole ones, too many rules would fit by chance.
    is_varied, is_whole = (
        len(np.unique(wanted.round(12) if wanted.any() else 0)) > 2 or len(np.unique(wanted)) > 2,
        bool((wanted == wanted.round()).all()),
    )
    known: dict[str, Any] = {
        "has every sign flipped": -wanted,
        "is 100 times too large, as if in percent": 100 * wanted,
    }
    if is_varied or not is_whole:
        known |= {
            "is the square of the right result": wanted**2,
            "is the square root of the right result": np.sqrt(np.abs(wanted)),
        }
        known |= {"is one over the right result": 1 / wanted, "has lost its signs": np.abs(wanted)}
        known |= {
            "has been cut to whole numbers": np.trunc(wanted),
            "has been rounded down to whole numbers": np.floor(wanted),
        }
        known |= {
            f"has been rounded to {digits} decimals" if digits else "has been rounded to whole numbers": wanted.round(
                digits
            )
            for digits in range(9)
        }
    known["is one minus the right result"] = 1 - wanted
    if is_whole:
        if (got != got.round()).any() and np.abs(got - wanted).max() < 0.5 and np.abs(got - wanted).max() > 0.01:
            yield "holds fractions, where whole numbers are wanted. Rounded, they would be right"
        known |= {"is too large by exactly 1": wanted + 1, "is too small by exactly 1": wanted - 1}
    if is_varied:
        known |= {
            "has its negative entries set to zero": np.maximum(wanted, 0),
            "has wrapped around at 256": np.trunc(wanted) % 256,
        }
        known |= {"has been clipped to a range": np.clip(wanted, got.min(), got.max())} if got.min() < got.max() else {}
        known |= {"holds running totals of the right numbers": wanted.cumsum()} if got.ndim == 1 else {}
    for name, value in _arrays(call.arguments.items()):
        options = {name: value} | ({f"the column means of {name}": value.mean(axis=0)} if value.ndim == 2 else {})
        for words, shift in options.items():
            if shift.shape in (wanted.shape, wanted.shape[1:]) and got.size > 1:
                known |= {
                    f"is too large by exactly {words}": wanted + shift,
                    f"is too small by exactly {words}": wanted - shift,
                }
                known |= {f"is too small by twice {words}": wanted - 2 * shift}
    matches = [
        words
        for words, value in known.items()
        if np.isfinite(value).all() and same(got, value) and not same(value, wanted)
    ]
    yield from [m for m in matches if "rounded to" not in m] + [m for m in matches if "rounded to" in m][:1]
    if is_varied and (got == got.round()).all() and not is_whole and np.abs(got - wanted).max() < 1.000001:
        yield "holds only whole numbers, so its fractions were lost"
    if np.abs(got - wanted).max() <= 1e-3 * np.abs(wanted).max():
        error = np.abs(got - wanted).max() / np.abs(wanted).max()
        yield (
            "has only the digits of a float32"
            if same(got, got.astype(np.float32)) and 1e-9 < error < 1e-6
            else "is nearly right, but has lost digits on the way"
        )
    yield from _scaled(got, wanted, call, same, is_varied)


def _scaled(got: np.ndarray, wanted: np.ndarray, call: Call, same: Same, is_varied: bool) -> Iterator[str]:
    factor = float((got * wanted).sum() / (wanted**2).sum()) if wanted.any() else 0
    if factor and abs(factor - 1) > 1e-6 and same(got, factor * wanted):
        for words, value in _factors(call):
            if abs(factor / value - 1) < 1e-7 and got.size > 1:
                yield f"is the right result times {words}"
        if len(np.unique(wanted[wanted != 0])) > 1:
            yield "is the right result times one constant"
    if not is_varied:
        return
    if same(got - (got - wanted).mean(), wanted):
        yield "is the right result plus one constant"
    lines = (("column", got, wanted), ("row", got.T, wanted.T)) if got.ndim == 2 else ()
    for what, a, b in (line for line in lines if len(line[1]) > 2):
        centered = a - a.mean(axis=0), b - b.mean(axis=0)
        if np.abs(centered[0] - centered[1]).max() <= 1e-7 * np.abs(b).max():
            yield f"is shifted by one amount in each {what}" + (
                f", so that each {what} has mean zero" * bool(np.abs(a.mean(axis=0)).max() <= 1e-9 * np.abs(b).max())
            )
        for words, (x, y) in (("scaled by one factor", (a, b)), ("scaled and shifted", centered)):
            slopes = np.nan_to_num((x * y).sum(axis=0) / (y**2).sum(axis=0))
            if (
                len(a) > 3 - (x is a)
                and slopes.any()
                and (np.abs(x - slopes * y) <= 1e-7 * np.abs(x).max(axis=0)).all()
            ):
                yield f"has the right pattern, but is {words} in each {what}"


def _factors(call: Call) -> Iterator[tuple[str, float]]:
    known = {words: size for words, size in sizes(call).items() if size > 1 and " " in words}
    for words, n in known.items():
        forms = {
            "n": n,
            "1 / n": 1 / n,
            "n / (n − 1)": n / (n - 1),
            "(n − 1) / n": (n - 1) / n,
            "n / (n + 1)": n / (n + 1),
        }
        forms["(n / (n − 1))²"] = (n / (n - 1)) ** 2
        forms |= {f"√({form})": value**0.5 for form, value in forms.items()}
        yield from ((f"{form}, where n is {words}", value) for form, value in forms.items())
    for (first, n), (second, d) in itertools.permutations(known.items(), 2):
        for form, value in (("n / d", n / d), ("n / (d − 1)", n / (d - 1))):
            yield f"{form}, where n is {first} and d is {second}", value


def _in_part(got: np.ndarray, wanted: np.ndarray) -> Iterator[str]:
    wrong = np.abs(got - wanted) > 1e-7 * np.abs(wanted).max()
    if got.ndim == 2 and len(got) == got.shape[1] > 2:
        diagonal = np.eye(len(got), dtype=bool)
        parts = {
            "on its diagonal": diagonal,
            "off its diagonal": ~diagonal,
            "below its diagonal": np.tri(len(got), k=-1, dtype=bool),
        }
        parts["above its diagonal"] = parts["below its diagonal"].T
        for words, part in reversed(parts.items()):
            if not wrong[~part].any() and wrong[part].mean() > 0.5:
                yield f"is wrong only {words}" + (", where it is zero" * (not got[part].any()))
    for axis in range(got.ndim if got.ndim <= 2 else 0):
        what = "entry" if got.ndim == 1 else ["row", "column"][axis]
        lines = wrong if got.ndim == 1 else wrong.any(axis=1 - axis)
        if len(lines) > 3:
            for end, index in (("first", 0), ("last", -1)):
                yield from [f"is wrong only in its {end} {what}"] * bool(lines[index] and lines.sum() == 1)
    if got.ndim == 2 and len(got) > 2 and (got == got[0]).all():
        yield "has the same numbers in every row"
