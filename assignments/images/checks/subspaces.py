"""Checking directions, where signs and some choices of basis are free."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import array, comparing, in_blocks, largest
from .failures import Failure

TOLERANCE = 1e-8


def orthonormal(actual: Any, shape: tuple[int, int], name: str = "V", *, tolerance: float = TOLERANCE) -> None:
    """Every entry of VᵀV - I is within the tolerance."""
    _orthonormal(array(actual, shape, name), name, tolerance)


def _orthonormal(V: np.ndarray, name: str, tolerance: float) -> None:
    if spot := _worst_entry(lambda x: V.T @ (V @ x) - x, V.shape[1], tolerance):
        i, j = sorted(spot)
        if i == j:
            message = f"Expected column {j} of {name} to have length 1, but it has {np.linalg.norm(V[:, j]):.10g}."
        else:
            message = (
                f"Expected columns {i} and {j} of {name} to be perpendicular, "
                f"but their dot product is {V[:, i] @ V[:, j]:.6g}."
            )
        # Lengths say something only when they are all that is wrong.
        gram = V[:, :32].T @ V[:, :32]
        only_lengths = largest(gram - np.diag(np.diag(gram))) <= tolerance * largest(gram)
        hint = f"The columns of {name} " + (
            "are perpendicular, but not of length 1." if only_lengths else "are not all perpendicular."
        )
        raise Failure(message, f"{name} is not orthonormal", np.diag(gram) if only_lengths else None, hint=hint)


def same_subspaces(
    actual: Any, expected: Any, eigenvalues: Any, name: str = "V", *, tolerance: float = TOLERANCE
) -> None:
    """Orthonormal eigenvectors in the expected order, with any signs and any basis for a repeated eigenvalue.

    `expected` holds all eigenvectors, or all with a non-zero eigenvalue. Column j may overlap expected
    column i only as far as their eigenvalues agree: |eᵢ·vⱼ| |λᵢ - λⱼ| <= tolerance * max |λ|.
    """
    E, values = np.asarray(expected, dtype=float), np.asarray(eigenvalues, dtype=float)[:, None]
    with comparing(name, actual, E, up_to_sign=True):
        _orthonormal(V := array(actual, E.shape, name), name, tolerance)
        if any(np.count_nonzero(got != wanted) for got, wanted in in_blocks(V, E)):
            _same_directions(V, E, values, name, tolerance)


def _same_directions(V: np.ndarray, E: np.ndarray, values: np.ndarray, name: str, tolerance: float) -> None:
    def residual(x: np.ndarray) -> np.ndarray:
        both, half = V @ np.concatenate([x, values * x], axis=1), x.shape[1]  # one pass over V for two products
        if len(E) > len(values):  # the eigenvectors that were left out have the eigenvalue 0
            return E @ (values * (E.T @ both[:, :half])) - both[:, half:]
        both = E.T @ both
        return values * both[:, :half] - both[:, half:]

    if spot := _worst_entry(residual, len(values), tolerance * largest(values)):
        j = spot[1]
        message = f"Expected column {j} of {name} to be an eigenvector for the eigenvalue {values[j, 0]:.6g}."
        if len(E) <= 6:
            message += f"\nOne such vector is {np.round(E[:, j], 4)}, but got {np.round(V[:, j], 4)}."
        else:
            message += f" Its overlap with the expected one is {abs(E[:, j] @ V[:, j]):.10g}, not 1."
        distinct = np.abs(np.diff(values[:, 0])).min(initial=np.inf) > 1e-6 * largest(values)
        raise Failure(message, f"{name} has wrong directions", np.abs(V) if distinct else None)


def _worst_entry(times: Callable[[np.ndarray], np.ndarray], size: int, allowed: float) -> tuple[int, int] | None:
    """Where the matrix that `times` multiplies by is furthest from zero, if that is further than allowed.

    Six random vectors clear a large right answer without the matrix being formed. An entry above the bound hides
    from one of them with probability under 0.008, and so from all with under 3e-13.
    """
    with np.errstate(all="ignore"):
        if size > 32 and largest(times(np.random.default_rng(0).normal(size=(size, 6)))) <= allowed / 100:
            return None
        for columns in sorted({min(size, 32), size}):  # a wrong answer nearly always shows in its first columns
            if not largest(errors := times(np.eye(size, columns))) <= allowed:
                i, j = np.unravel_index(np.abs(errors).argmax(), errors.shape)
                return int(i), int(j)
    return None
