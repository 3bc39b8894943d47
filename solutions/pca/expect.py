"""What the tests expect of each answer, given what should come out."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from checks import call, close, drawn_from_gaussian, parts, rounding_decides, same_subspaces

Answer = Callable[..., Any]

# Orthonormal columns with tidy entries, so that you can check a small case by hand.
V3 = np.array([[1, 8, 4], [4, -4, 7], [8, 1, -4]]) / 9
V4 = np.array([[1, 2, 2], [2, -1, 4], [2, 4, -1], [4, -2, -2]]) / 5


def centers(center: Answer, X: np.ndarray, Xc: Any, mean: Any) -> None:
    got_Xc, got_mean = parts(call(center, X), "Xc", "mean")
    scale = max(float(X.max()), -float(X.min()))
    close(got_Xc, Xc, "Xc", scale=scale)
    close(got_mean, mean, "mean", scale=scale)


def decomposes(eigendecompose: Answer, S: np.ndarray, eigenvalues: Any, V: Any) -> None:
    got_eigenvalues, got_V = parts(call(eigendecompose, S), "eigenvalues", "V")
    has_ties = np.isclose(np.diff(eigenvalues), 0, atol=1e-8 * np.max(eigenvalues)).any()
    with rounding_decides(bool(has_ties)):
        close(got_eigenvalues, eigenvalues, "eigenvalues", tolerance=1e-8)
        same_subspaces(got_V, V, eigenvalues, "V")


def matrix_with(eigenvalues: Any, V: np.ndarray) -> np.ndarray:
    S = (V * eigenvalues) @ V.T
    return (S + S.T) / 2


@cache
def rotation(d: int) -> np.ndarray:
    """Some d × d matrix with orthonormal columns and no pattern to it."""
    return np.linalg.qr(np.sin(np.arange(d * d).reshape(d, d) ** 2 + 1))[0]


def draws(sample: Answer, args: tuple[Any, ...], center: Any, spread: Any) -> None:
    """The draws' scores have this center and this covariance, or n / (n - 1) times it."""
    Z, V, mean, count, _ = args
    n, k = Z.shape
    drawn_from_gaussian(
        call(sample, *args), count, center, spread, basis=V[:, :k], offset=mean, scales=(1, n / (n - 1))
    )


def noise(share: float, rows: int, columns: int) -> np.ndarray:
    """Centered random numbers, for timing: this share of the graded size in each direction."""
    half = np.random.default_rng(0).normal(size=(max(int(rows * share) // 2, 2), max(int(columns * share), 2)))
    return np.vstack([half, -half])
