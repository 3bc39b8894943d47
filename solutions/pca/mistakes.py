"""Known mistakes. Each function is named question__label, and its docstring is the hint that students read."""

import numpy as np
from reference import center, covariance, reconstruct


def center__row_means(X):
    """You subtracted each row's mean. Average down the rows, so that there is one mean for each column."""
    mean = X.mean(axis=1)
    return X - mean[:, None], mean


def center__row_means_that_do_not_broadcast(X):
    """Your mean has one entry for each row. Average down the rows, so that there is one for each column."""
    mean = X.mean(axis=1)
    return X - mean, mean


def center__one_overall_mean(X):
    """You subtracted one number from everything. Each column has a mean of its own."""
    return X - X.mean(), X.mean()


def center__also_scaled(X):
    """You also divided by the standard deviation. Only subtract the mean."""
    return (X - X.mean(axis=0)) / X.std(axis=0), X.mean(axis=0)


def center__median(X):
    """You subtracted the median of each column. Use the mean."""
    return X - np.median(X, axis=0), np.median(X, axis=0)


def center__mean_is_a_matrix(X):
    """Your mean is right but has shape (1, d). Return it with shape (d,)."""
    mean = X.mean(axis=0, keepdims=True)
    return X - mean, mean


def center__mean_not_returned(X):
    """You return one array. Return two things: the centered data, and the mean."""
    return X - X.mean(axis=0)


def center__swapped(X):
    """Your two results are in the wrong order. Return the centered data first, then the mean."""
    return X.mean(axis=0), X - X.mean(axis=0)


def center__backwards(X):
    """Every sign is flipped. Subtract the mean from the data, not the data from the mean."""
    return X.mean(axis=0) - X, X.mean(axis=0)


def center__mean_taken_afterwards(X):
    """The mean that you return is zero, like that of the centered data. Return the mean of the original X."""
    Xc = X - X.mean(axis=0)
    return Xc, Xc.mean(axis=0)


def center__not_subtracted(X):
    """Your first result is still the original data. Subtract the mean from it."""
    return X, X.mean(axis=0)


def center__in_place(X):
    """You change the caller's X. Assigning into it and -= work in place, even after np.asarray: make a new array."""
    X = np.asarray(X, dtype=float)
    mean = X.mean(axis=0)
    X -= mean
    return X, mean


def center__integers_kept(X):
    """Your result is stored in the input's integer type, which cannot hold fractions or negatives. Use floats."""
    Xc = np.zeros_like(X)
    Xc[:] = (X - X.mean(axis=0)).astype(int) if X.dtype.kind == "u" else X - X.mean(axis=0)
    return Xc, X.mean(axis=0)


def center__sum_overflows(X):
    """Adding uint8 values wraps around at 256. Convert to float before you add."""
    mean = sum(X) / len(X)
    return X - mean, mean


def covariance__n_minus_1(Xc):
    """Your result is n / (n − 1) times too large: divide by n. np.cov and pandas divide by n − 1 by default."""
    return np.cov(Xc, rowvar=False)


def covariance__not_divided(Xc):
    """Your result is n times too large: it is a sum, so divide by the number of rows."""
    return Xc.T @ Xc


def covariance__divided_by_d(Xc):
    """You divided by the number of columns. Divide by the number of rows, n."""
    return Xc.T @ Xc / Xc.shape[1]


def covariance__divided_by_size(Xc):
    """You divided by the number of entries, n × d. Divide by the number of rows, n."""
    return Xc.T @ Xc / Xc.size


def covariance__divided_twice(Xc):
    """Your result is n times too small: it has been divided by n twice."""
    return np.cov(Xc.T, bias=True) / len(Xc)


def covariance__of_rows(Xc):
    """Your result compares rows with rows, so it is n × n. Compare columns: the transpose is on the wrong side."""
    return Xc @ Xc.T / len(Xc)


def covariance__rows_as_variables(Xc):
    """Your result is n × n, because np.cov takes each row for a variable. Tell it that the columns are."""
    return np.cov(Xc, bias=True)


def covariance__correlation(Xc):
    """That is the correlation matrix. Do not divide by the standard deviations."""
    return np.corrcoef(Xc.T)


def covariance__diagonal_only(Xc):
    """The variances on the diagonal are right, but the entries for pairs of different columns are missing."""
    return np.diag(Xc.var(axis=0))


def covariance__upper_half_only(Xc):
    """You filled in only the upper half. S is symmetric, so fill in the lower half too."""
    return np.triu(Xc.T @ Xc / len(Xc))


def covariance__in_place(Xc):
    """You change the caller's Xc. Operators such as /= work in place: make a new array."""
    Xc /= np.sqrt(len(Xc))
    return Xc.T @ Xc


def eigendecompose__smallest_first(S):
    """Your eigenvalues run from smallest to largest. Put the largest first, each with its own column of V."""
    return np.linalg.eigh(S)


def eigendecompose__not_sorted(S):
    """Your eigenvalues are right but not sorted. np.linalg.eig promises no order: put the largest first."""
    return np.linalg.eig(S)


def eigendecompose__vectors_not_reordered(S):
    """Your eigenvalues are in order, but the columns of V are in the opposite order. Move them together."""
    eigenvalues, V = np.linalg.eigh(S)
    return eigenvalues[::-1], V


def eigendecompose__rows_reordered(S):
    """You reordered the rows of V. The eigenvectors are its columns, so reorder those."""
    eigenvalues, V = np.linalg.eigh(S)
    return eigenvalues[::-1], V[::-1]


def eigendecompose__rows_and_columns_reversed(S):
    """You reversed the rows of V as well as its columns. Reverse only the columns."""
    eigenvalues, V = np.linalg.eigh(S)
    return eigenvalues[::-1], np.flip(V)


def eigendecompose__vectors_in_rows(S):
    """Your eigenvectors are in the rows of V. They belong in its columns."""
    eigenvalues, V = np.linalg.eigh(S)
    return eigenvalues[::-1], V[:, ::-1].T


def eigendecompose__swapped(S):
    """Your two results are in the wrong order. Return the eigenvalues first, then V."""
    eigenvalues, V = np.linalg.eigh(S)
    return V[:, ::-1].round(8), eigenvalues[::-1]


def eigendecompose__squared(S):
    """Your eigenvalues are squared. S is already a covariance, so its singular values are its eigenvalues."""
    V, singular_values, _ = np.linalg.svd(S)
    return singular_values**2, V


def eigendecompose__square_roots(S):
    """You return the square roots of the eigenvalues. Return the eigenvalues themselves."""
    V, singular_values, _ = np.linalg.svd(S)
    return np.sqrt(singular_values), V


def eigendecompose__shares(S):
    """Your eigenvalues are divided by their sum. Return them as they are."""
    V, singular_values, _ = np.linalg.svd(S)
    return singular_values / singular_values.sum(), V


def eigendecompose__zeros_dropped(S):
    """You dropped the eigenvalues that are zero. Keep all d of them, with their vectors."""
    V, singular_values, _ = np.linalg.svd(S)
    keep = singular_values >= 1e-10 * singular_values[0]
    return singular_values[keep], V[:, keep]


def eigendecompose__vectors_scaled(S):
    """Each of your vectors is stretched by the square root of its eigenvalue. They should have length 1."""
    V, singular_values, _ = np.linalg.svd(S)
    return singular_values, V * np.sqrt(singular_values)


def eigendecompose__general_solver(S):
    """Your vectors are perpendicular only when all eigenvalues differ, as with np.linalg.eig. Use the solver that
    is made for symmetric matrices."""
    eigenvalues, V = np.linalg.eig(S)
    order = np.argsort(-eigenvalues.real)
    return eigenvalues.real[order], V.real[:, order]


def project__all_components(Xc, V, k):
    """You return the scores on every column of V. Keep only the first k."""
    return Xc @ V


def project__rows_of_v(Xc, V, k):
    """You used the first k rows of V. The components are its columns."""
    return Xc @ V[:k].T


def project__last_components(Xc, V, k):
    """You used the last k columns of V. The largest components come first."""
    return Xc @ V[:, -k:]


def project__one_too_few(Xc, V, k):
    """You return k − 1 components. A slice already stops before its end, so :k gives k of them."""
    return Xc @ V[:, : k - 1]


def project__one_column(Xc, V, k):
    """You took the single column number k. Take all the columns before it."""
    return Xc @ V[:, k]


def project__first_skipped(Xc, V, k):
    """You skipped the first component. Columns are numbered from 0."""
    return Xc @ V[:, 1 : k + 1]


def project__transposed(Xc, V, k):
    """Your scores are right but transposed. Give each point a row."""
    return V[:, :k].T @ Xc.T


def project__centered_again(Xc, V, k):
    """You centered the rows again. They were centered with the training mean, and their own mean must stay."""
    return (Xc - Xc.mean(axis=0)) @ V[:, :k]


def project__mapped_back(Xc, V, k):
    """You went on from the scores back to d coordinates. Stop at the k scores."""
    return Xc @ V[:, :k] @ V[:, :k].T


def project__squeezed(Xc, V, k):
    """With one component or one row, your result loses a dimension. It should always have shape (n, k)."""
    return np.squeeze(Xc @ V[:, :k])


def reconstruct__mean_forgotten(Z, V, mean):
    """Your points are still centered. Add the mean back."""
    return Z @ V[:, : Z.shape[1]].T


def reconstruct__mean_subtracted(Z, V, mean):
    """You subtracted the mean. It was subtracted on the way in, so add it on the way back."""
    return Z @ V[:, : Z.shape[1]].T - mean


def reconstruct__rows_of_v(Z, V, mean):
    """You used the first rows of V as the components. They are its columns."""
    return Z @ V[: Z.shape[1]] + mean


def reconstruct__all_of_v(Z, V, mean):
    """This works only when Z has a score for every column of V. Use just the first Z.shape[1] columns."""
    return Z @ V.T + mean


def reconstruct__last_components(Z, V, mean):
    """You used the last columns of V. The scores belong to the first ones."""
    return Z @ V[:, -Z.shape[1] :].T + mean


def reconstruct__clipped(Z, V, mean):
    """You clipped the result to the range of pixels. The data need not be pixels, so leave it as it is."""
    return np.clip(Z @ V[:, : Z.shape[1]].T + mean, 0, 255)


def reconstruct__rounded(Z, V, mean):
    """You rounded the result to whole numbers. Leave it as it is."""
    return np.round(Z @ V[:, : Z.shape[1]].T + mean + 1e-9)


def reconstruct__one_overall_mean(Z, V, mean):
    """You added the same number to every column. Each column has a mean of its own."""
    return Z @ V[:, : Z.shape[1]].T + mean.mean()


def gaussian_noise(spread, n_samples, rng):
    return rng.standard_normal((n_samples, len(spread))) @ np.linalg.cholesky(spread).T


def sample__mean_of_scores_ignored(Z, V, mean, n_samples, rng):
    """Your scores are drawn around zero. Z need not be centered, so draw around its mean."""
    return reconstruct(gaussian_noise(np.cov(Z.T), n_samples, rng), V, mean)


def sample__correlations_ignored(Z, V, mean, n_samples, rng):
    """You draw each score on its own. The columns of Z may be correlated, so use their full covariance."""
    return reconstruct(rng.normal(Z.mean(axis=0), Z.std(axis=0), (n_samples, Z.shape[1])), V, mean)


def sample__unit_variance(Z, V, mean, n_samples, rng):
    """Your scores have variance 1 in every direction. Give them the covariance of Z."""
    return reconstruct(Z.mean(axis=0) + rng.standard_normal((n_samples, Z.shape[1])), V, mean)


def sample__nothing_fitted(Z, V, mean, n_samples, rng):
    """Your scores are standard normal, whatever Z is. Give them the mean and the covariance of Z."""
    return reconstruct(rng.standard_normal((n_samples, Z.shape[1])), V, mean)


def sample__no_square_root(Z, V, mean, n_samples, rng):
    """Your covariance is the square of the right one. Noise has to be multiplied by a square root of it."""
    return reconstruct(Z.mean(axis=0) + rng.standard_normal((n_samples, Z.shape[1])) @ np.cov(Z.T), V, mean)


def sample__factor_transposed(Z, V, mean, n_samples, rng):
    """Your Cholesky factor is the wrong way round. With draws in rows, multiply by its transpose."""
    noise = rng.standard_normal((n_samples, Z.shape[1]))
    return reconstruct(Z.mean(axis=0) + noise @ np.linalg.cholesky(np.cov(Z.T)), V, mean)


def sample__covariance_not_centered(Z, V, mean, n_samples, rng):
    """Your spread was measured around zero. Center Z before you take its covariance."""
    return reconstruct(Z.mean(axis=0) + gaussian_noise(Z.T @ Z / len(Z), n_samples, rng), V, mean)


def sample__rows_resampled(Z, V, mean, n_samples, rng):
    """You pick rows of Z, so nothing new is made. Fit a Gaussian to them, and draw from that."""
    return reconstruct(Z[rng.integers(len(Z), size=n_samples)], V, mean)


def sample__uniform_noise(Z, V, mean, n_samples, rng):
    """Your draws have the right mean and covariance, but fill a box evenly. Start from normal noise."""
    noise = rng.uniform(-(3**0.5), 3**0.5, (n_samples, Z.shape[1]))
    return reconstruct(Z.mean(axis=0) + noise @ np.linalg.cholesky(np.cov(Z.T)).T, V, mean)


def sample__not_decoded(Z, V, mean, n_samples, rng):
    """You return the k scores of each draw. Decode them into d coordinates."""
    return Z.mean(axis=0) + gaussian_noise(np.cov(Z.T), n_samples, rng)


def sample__data_mean_forgotten(Z, V, mean, n_samples, rng):
    """Your decoded points are still centered. Add the data's mean back."""
    return (Z.mean(axis=0) + gaussian_noise(np.cov(Z.T), n_samples, rng)) @ V[:, : Z.shape[1]].T


def sample__clipped(Z, V, mean, n_samples, rng):
    """You clipped the draws to the range of pixels. The data need not be pixels, so leave them as they are."""
    return np.clip(reconstruct(Z.mean(axis=0) + gaussian_noise(np.cov(Z.T), n_samples, rng), V, mean), 0, 255)


def sample__other_randomness(Z, V, mean, n_samples, rng):
    """Your randomness does not come from rng. Call methods of the rng that you are given, not of np.random."""
    return reconstruct(Z.mean(axis=0) + gaussian_noise(np.cov(Z.T), n_samples, np.random), V, mean)


def sample__own_seed(Z, V, mean, n_samples, rng):
    """You draw with a fixed seed of your own, so every call gives the same result. Use the rng that you are given."""
    return reconstruct(Z.mean(axis=0) + gaussian_noise(np.cov(Z.T), n_samples, np.random.default_rng(0)), V, mean)


def sample__in_place(Z, V, mean, n_samples, rng):
    """You change the caller's Z. Operators such as -= work in place: make a new array."""
    middle = center(Z)[1]
    Z -= middle
    return reconstruct(middle + gaussian_noise(covariance(Z), n_samples, rng), V, mean)
