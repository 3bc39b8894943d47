"""Known mistakes. Each function is named question__label, and its docstring is the hint that students read."""

import numpy as np
from scipy.spatial.distance import cdist


def numbers_stored__scores_only(n, d, k):
    """You count only the scores. The receiver also needs the components and the mean."""
    return n * k


def numbers_stored__mean_forgotten(n, d, k):
    """You are d short: the mean picture has to be stored too."""
    return n * k + k * d


def numbers_stored__components_forgotten(n, d, k):
    """You left out the k components, each of which is a whole picture."""
    return n * k + d


def numbers_stored__mean_of_k(n, d, k):
    """You count k numbers for the mean. It is a whole picture."""
    return n * k + k * d + k


def rmse__no_root(X, X_hat):
    """That is the mean squared error. Take its square root."""
    return np.mean((X.astype(float) - X_hat) ** 2)


def rmse__no_mean(X, X_hat):
    """You take the root of the sum of the squares. Average them first."""
    return np.linalg.norm(X.astype(float) - X_hat)


def rmse__per_picture(X, X_hat):
    """You divide by the number of pictures. Divide by the number of pixels in all of them."""
    return np.sqrt(np.sum((X.astype(float) - X_hat) ** 2) / len(X))


def rmse__mean_of_roots(X, X_hat):
    """You average each picture's own RMSE. Average all the squares first, and take one root."""
    return np.sqrt(np.mean((X.astype(float) - X_hat) ** 2, axis=1)).mean()


def rmse__absolute_error(X, X_hat):
    """That is the mean absolute error. Square the differences before you average."""
    return np.abs(X.astype(float) - X_hat).mean()


def rmse__wraps_around(X, X_hat):
    """Your arithmetic wraps around in uint8. Convert to float before you subtract."""
    return np.sqrt(np.mean((X - X_hat) ** 2))


def nearest_distance__squared(queries, references):
    """Those are squared distances. Take the square root."""
    return [((references - query) ** 2).sum(axis=1).min() for query in queries]


def nearest_distance__index(queries, references):
    """You return which reference is nearest. Return how far away it is."""
    return [cdist([query], references).argmin() for query in queries]


def nearest_distance__wrong_way_round(queries, references):
    """You found the nearest query for each reference. It should be the other way round."""
    return [cdist([point], queries).min() for point in references]


def nearest_distance__city_blocks(queries, references):
    """You add up absolute differences. Use the straight-line distance."""
    return [cdist([query], references, "cityblock").min() for query in queries]


def nearest_distance__all_at_once(queries, references):
    """Your distances are right, but too many are in memory at once. Take fewer queries at a time, and keep only
    their minimums."""
    return cdist(queries, references).min(axis=1)


def class_gaussians__divided_by_n(Z, labels):
    """Your covariances divide by the number of rows. This question asks for that number minus 1."""
    return {c: (Z[labels == c].mean(axis=0), np.cov(Z[labels == c].T, bias=True)) for c in set(labels)}


def class_gaussians__rows_as_variables(Z, labels):
    """np.cov takes each row for a variable. Tell it that the columns are."""
    return {c: (Z[labels == c].mean(axis=0), np.cov(Z[labels == c])) for c in set(labels)}


def class_gaussians__shared_covariance(Z, labels):
    """Every class gets the covariance of all the rows. Use only its own."""
    return {c: (Z[labels == c].mean(axis=0), np.cov(Z.T)) for c in set(labels)}


def class_gaussians__diagonal_only(Z, labels):
    """Your covariances hold only the variances. Fit the full matrix."""
    return {c: (Z[labels == c].mean(axis=0), np.diag(Z[labels == c].var(axis=0, ddof=1))) for c in set(labels)}


def class_gaussians__numbered_from_zero(Z, labels):
    """You number the classes from 0. Use the labels that occur as the keys."""
    return dict(enumerate((Z[labels == c].mean(axis=0), np.cov(Z[labels == c].T)) for c in np.unique(labels)))


def interpolate__end_left_out(z_start, z_end, steps):
    """You stop one step short of z_end. With both ends included, there are steps − 1 gaps."""
    return np.linspace(z_start, z_end, steps, endpoint=False)


def interpolate__backwards(z_start, z_end, steps):
    """You walk from z_end to z_start. Swap the two weights."""
    return np.linspace(z_end, z_start, steps)


def interpolate__one_too_many(z_start, z_end, steps):
    """You return steps + 1 points. The two ends count among the steps."""
    return np.linspace(z_start, z_end, steps + 1)


def interpolate__transposed(z_start, z_end, steps):
    """Your points are in columns. Give each a row."""
    return np.linspace(z_start, z_end, steps, axis=1)


def round_trip__not_quantized(codec, X, k, step):
    """The scores are not rounded to multiples of step."""
    scores = codec.transform(X)[:, :k]
    return scores @ codec.components_[:k] + codec.mean_


def round_trip__rounded_down(codec, X, k, step):
    """You round the scores down. Take the nearest multiple."""
    scores = codec.transform(X)[:, :k] // step * step
    return scores @ codec.components_[:k] + codec.mean_


def round_trip__multiples(codec, X, k, step):
    """You decode which multiple each score is. Multiply by step again first."""
    scores = np.round(codec.transform(X)[:, :k] / step)
    return scores @ codec.components_[:k] + codec.mean_


def round_trip__k_ignored(codec, X, k, step):
    """You keep all the scores. Those after the first k count as zero."""
    return codec.inverse_transform(np.round(codec.transform(X) / step) * step)
