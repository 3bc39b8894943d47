"""Other right answers, each named question__label. `eigengrade audit` requires full marks for every one.

A label with the word "slow" marks an answer that is there to test the time limit.
"""

import math

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.metrics import mean_squared_error
from sklearn.neighbors import NearestNeighbors


def numbers_stored__factored(n, d, k):
    return np.int64(k) * (n + d) + d


def numbers_stored__by_shapes(n, d, k):
    return float(sum(math.prod(shape) for shape in [(n, k), (d, k), (d,)]))


def rmse__norm(X, X_hat):
    return np.linalg.norm(np.subtract(X, X_hat, dtype=float)) / math.sqrt(X.size)


def rmse__scikit_learn(X, X_hat):
    return mean_squared_error(X.astype(float), X_hat.astype(float)) ** 0.5


def rmse__row_loop(X, X_hat):
    return math.sqrt(sum(math.dist(a.tolist(), b.tolist()) ** 2 for a, b in zip(X, X_hat, strict=True)) / X.size)


def nearest_distance__slow_one_at_a_time(queries, references):
    return [np.linalg.norm(references - query, axis=1).min() for query in queries]


def nearest_distance__cdist_in_blocks(queries, references):
    return np.concatenate([cdist(queries[i : i + 256], references).min(axis=1) for i in range(0, len(queries), 256)])


def nearest_distance__three_terms(queries, references):
    best = np.full(len(queries), np.inf)
    for start in range(0, len(references), 500):
        block = references[start : start + 500]
        squares = (queries**2).sum(axis=1)[:, None] - 2 * queries @ block.T + (block**2).sum(axis=1)
        best = np.minimum(best, squares.min(axis=1))
    return np.sqrt(best.clip(0))


def nearest_distance__tree(queries, references):
    return KDTree(references).query(queries, workers=2)[0]


def nearest_distance__scikit_learn(queries, references):
    return NearestNeighbors(n_neighbors=1, n_jobs=-1).fit(references).kneighbors(queries)[0][:, 0]


def class_gaussians__pandas(Z, labels):
    return {label: (rows.mean(), rows.cov()) for label, rows in pd.DataFrame(Z).groupby(labels)}


def class_gaussians__by_hand(Z, labels):
    fitted = {}
    for label in set(labels.tolist()):
        rows = Z[labels == label]
        middle = rows.sum(axis=0) / len(rows)
        fitted[label] = [middle, np.einsum("ij,ik", rows - middle, rows - middle) / (len(rows) - 1)]
    return fitted


def interpolate__linspace(z_start, z_end, steps):
    return np.linspace(z_start, z_end, steps)


def interpolate__list(z_start, z_end, steps):
    return [z_start + (z_end - z_start) * i / (steps - 1) for i in range(steps)]


def interpolate__one_score_at_a_time(z_start, z_end, steps):
    return np.transpose([np.interp(range(steps), [0, steps - 1], ends) for ends in zip(z_start, z_end, strict=True)])


def round_trip__by_hand(codec, X, k, step):
    scores = step * np.floor((X - codec.mean_) @ codec.components_[:k].T / step + 0.5)
    return scores @ codec.components_[:k] + codec.mean_
