"""The hidden tests' inputs with the reference's results, worked out once for a whole class."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import reference
from checks import seeded
from coursedata import load_images
from house import load_votes


@cache
def votes() -> SimpleNamespace:
    return solve(load_votes()[0], k=3)


@cache
def images() -> SimpleNamespace:
    return solve(load_images("test", 1000)[0], k=10)


def solve(X: np.ndarray, k: int) -> SimpleNamespace:
    Xc, mean = reference.center(X)
    S = reference.covariance(Xc)
    eigenvalues, V = reference.eigendecompose(S)
    V = np.ascontiguousarray(V)
    Z = reference.project(Xc, V, k)
    rebuilt = reference.reconstruct(Z, V, mean)
    return SimpleNamespace(X=X, Xc=Xc, mean=mean, S=S, eigenvalues=eigenvalues, V=V, k=k, Z=Z, rebuilt=rebuilt)


@cache
def made_up(n: int, d: int, scales: float | tuple[float, ...] = 1) -> SimpleNamespace:
    return solve(seeded(n * d).normal(size=(n, d)) * scales, k=1)


@cache
def basis(d: int, m: int) -> np.ndarray:
    return np.linalg.qr(seeded(100 + d).normal(size=(d, m)))[0]


def moments(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    Zc, middle = reference.center(Z)
    return middle, reference.covariance(Zc)
