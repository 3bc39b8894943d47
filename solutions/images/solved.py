"""The hidden tests' real inputs with the reference's results, worked out once for a whole class."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import reference
from coursedata import load_images


@cache
def images() -> SimpleNamespace:
    """Scores of 9,000 test images on 20 components of the first 1,000, and those 1,000 rebuilt."""
    X, labels = load_images("test", 9000)
    mean = X[:1000].mean(axis=0)
    V = np.linalg.eigh(np.cov(X[:1000].T))[1][:, :-21:-1]
    Z = np.vstack([(block - mean) @ V for block in np.split(X, 9)])
    return SimpleNamespace(X=X[:1000], labels=labels, Z=Z, rebuilt=Z[:1000] @ V.T + mean)


@cache
def neighbors() -> SimpleNamespace:
    queries, references = images().Z[:1000], images().Z[1000:]
    return SimpleNamespace(args=(queries, references), distances=reference.nearest_distance(queries, references))
