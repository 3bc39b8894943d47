"""Other right answers, each named question__label. `eigengrade audit` requires full marks for every one.

A label with the word "slow" marks an answer that is there to test the time limit.
"""

import math

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.stats
from reference import center, covariance, eigendecompose, reconstruct


def center__plain(X):
    mean = X.mean(axis=0)
    return X - mean, mean


def center__column_loop(X):
    Xc, mean = np.empty(X.shape), np.empty(X.shape[1])
    for j in range(X.shape[1]):
        mean[j] = np.mean(X[:, j])
        Xc[:, j] = X[:, j] - mean[j]
    return Xc, mean


def center__pandas(X):
    table = pd.DataFrame(X).astype(float)
    return table - table.mean(), table.mean()


def center__ones_vector(X):
    mean = np.ones(len(X)) @ X / len(X)
    return [X - np.outer(np.ones(len(X)), mean), mean]


def center__copy_then_in_place(X):
    X = X.astype(float)
    mean = np.average(X, axis=0)
    X -= mean
    return X, mean


def center__slow_lists(X):
    rows = X.tolist()
    mean = [math.fsum(column) / len(rows) for column in zip(*rows, strict=True)]
    return [[value - middle for value, middle in zip(row, mean, strict=True)] for row in rows], mean


def covariance__np_cov(Xc):
    return np.cov(Xc, rowvar=False, bias=True)


def covariance__rescaled(Xc):
    return np.cov(Xc.T) * (len(Xc) - 1) / len(Xc)


def covariance__einsum(Xc):
    return np.einsum("ij,ik->jk", Xc, Xc, optimize=True) / Xc.shape[0]


def covariance__pandas(Xc):
    return pd.DataFrame(Xc).cov(ddof=0)


def covariance__slow_svd(Xc):
    _, singular_values, Vt = np.linalg.svd(Xc, full_matrices=False)
    return (Vt.T * singular_values**2) @ Vt / len(Xc)


def covariance__centered_again(Xc):
    again = np.asarray(center(Xc)[0])
    return np.dot(again.transpose(), again) / len(again)


def covariance__slow_outer_products(Xc):
    return sum(np.outer(row, row) for row in Xc) / len(Xc)


def covariance__slow_entry_by_entry(Xc):
    n, d = Xc.shape
    return [[np.dot(Xc[:, j], Xc[:, k]) / n for k in range(d)] for j in range(d)]


def eigendecompose__argsort(S):
    eigenvalues, V = np.linalg.eigh(S)
    order = np.argsort(eigenvalues)[::-1]
    return eigenvalues[order], V[:, order]


def eigendecompose__svd(S):
    V, singular_values, _ = np.linalg.svd(S)
    return singular_values, V


def eigendecompose__scipy(S):
    eigenvalues, V = scipy.linalg.eigh(S)
    return np.flip(eigenvalues), np.fliplr(V)


def eigendecompose__negated(S):
    eigenvalues, V = np.linalg.eigh(-S)
    return -eigenvalues, V


def eigendecompose__clipped_with_fixed_signs(S):
    eigenvalues, V = np.linalg.eigh((S + S.T) / 2, UPLO="U")
    V = V * np.sign(V[np.abs(V).argmax(axis=0), range(len(S))])
    return np.maximum(eigenvalues[::-1], 0), V[:, ::-1]


def eigendecompose__sorted_pairs(S):
    eigenvalues, V = np.linalg.eigh(S)
    pairs = sorted(zip(eigenvalues, V.T, strict=True), key=lambda pair: -pair[0])
    return [value for value, _ in pairs], np.column_stack([vector for _, vector in pairs])


def eigendecompose__slow_schur(S):
    T, V = scipy.linalg.schur(S)
    order = np.argsort(-np.diag(T))
    return np.diag(T)[order], V[:, order]


def project__all_then_slice(Xc, V, k):
    return (Xc @ V)[:, :k]


def project__einsum(Xc, V, k):
    return np.einsum("nd,dk->nk", Xc, V[:, :k])


def project__column_loop(Xc, V, k):
    return np.column_stack([Xc.dot(V[:, j]) for j in range(k)])


def project__least_squares(Xc, V, k):
    return np.linalg.lstsq(V[:, :k], Xc.T, rcond=None)[0].T


def project__pandas(Xc, V, k):
    return pd.DataFrame(Xc).dot(pd.DataFrame(V).iloc[:, :k])


def reconstruct__zero_padded(Z, V, mean):
    return np.pad(Z, ((0, 0), (0, V.shape[1] - Z.shape[1]))) @ V.T + mean


def reconstruct__transposed_product(Z, V, mean):
    return (V[:, : Z.shape[1]] @ Z.T + mean[:, None]).T


def reconstruct__row_loop(Z, V, mean):
    return [mean + V[:, : len(scores)] @ scores for scores in Z]


def reconstruct__outer_products(Z, V, mean):
    X = np.tile(mean, (len(Z), 1))
    for scores, component in zip(Z.T, V.T, strict=False):
        X += np.outer(scores, component)
    return X


def reconstruct__pseudoinverse(Z, V, mean):
    return mean + Z @ np.linalg.pinv(V[:, : Z.shape[1]])


def sample__n_minus_1(Z, V, mean, n_samples, rng):
    return reconstruct(rng.multivariate_normal(Z.mean(axis=0), np.cov(Z, rowvar=False), n_samples), V, mean)


def sample__cholesky(Z, V, mean, n_samples, rng):
    noise = np.linalg.cholesky(np.cov(Z.T)) @ rng.normal(size=(Z.shape[1], n_samples))
    return (noise.T + Z.mean(axis=0)) @ V[:, : Z.shape[1]].T + mean


def sample__own_eigendecomposition(Z, V, mean, n_samples, rng):
    Zc, middle = center(Z)
    variances, axes = eigendecompose(np.asarray(covariance(np.asarray(Zc))))
    noise = rng.standard_normal((n_samples, Z.shape[1])) * np.sqrt(variances)
    return reconstruct(noise @ np.transpose(axes) + np.asarray(middle), V, mean)


def sample__scipy(Z, V, mean, n_samples, rng):
    fitted = scipy.stats.multivariate_normal(Z.mean(axis=0), np.cov(Z.T))
    return reconstruct(fitted.rvs(n_samples, random_state=rng).reshape(n_samples, -1), V, mean)


def sample__box_muller(Z, V, mean, n_samples, rng):
    u, w = rng.random((2, n_samples, Z.shape[1]))
    noise = np.sqrt(-2 * np.log1p(-u)) * np.cos(2 * np.pi * w)
    return reconstruct(Z.mean(axis=0) + noise @ np.linalg.cholesky(np.cov(Z.T)).T, V, mean)


def sample__slow_random_mixture_of_rows(Z, V, mean, n_samples, rng):
    Zc = Z - Z.mean(axis=0)
    return reconstruct(Z.mean(axis=0) + rng.normal(size=(n_samples, len(Z))) @ Zc / math.sqrt(len(Z)), V, mean)


def sample__spawned_generator(Z, V, mean, n_samples, rng):
    [child] = rng.spawn(1)
    return reconstruct(child.multivariate_normal(Z.mean(axis=0), np.cov(Z.T), n_samples, method="eigh"), V, mean)


def sample__slow_in_data_space(Z, V, mean, n_samples, rng):
    W = V[:, : Z.shape[1]]
    return rng.multivariate_normal(W @ Z.mean(axis=0) + mean, W @ np.cov(Z.T) @ W.T, n_samples)


def sample__slow_one_at_a_time(Z, V, mean, n_samples, rng):
    middle, spread = Z.mean(axis=0), np.cov(Z.T)
    return np.vstack([reconstruct(rng.multivariate_normal(middle, spread, 1), V, mean) for _ in range(n_samples)])
