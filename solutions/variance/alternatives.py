"""Other right answers, each named question__label. `eigengrade audit` requires full marks for every one."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy.linalg
import scipy.stats
from reference import pca_svd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler


def vote_matrix__pivot_table(votes):
    marked = votes.assign(yes=(votes["vote"] == "Yes").astype(float))
    return marked.pivot_table("yes", "member", "roll call", fill_value=0)


def vote_matrix__unstack(votes):
    return votes.set_index(["member", "roll call"])["vote"].eq("Yes").unstack(fill_value=False)


def vote_matrix__crosstab(votes):
    return (
        pd.crosstab(votes["member"], votes["roll call"], votes["vote"] == "Yes", aggfunc="sum")
        .astype("Int64")
        .fillna(0)
    )


def vote_matrix__slow_loop(votes):
    table = pd.DataFrame(0, sorted(set(votes["member"])), sorted(set(votes["roll call"])))
    for _, row in votes.iterrows():
        table.loc[row["member"], row["roll call"]] = int(row["vote"] == "Yes")
    return table


def smallest_k__searchsorted(ratios, threshold):
    return np.searchsorted(np.cumsum(ratios), threshold) + 1


def smallest_k__loop(ratios, threshold):
    return next(k for k, total in enumerate(itertools.accumulate(ratios), 1) if total >= threshold)


def smallest_k__count(ratios, threshold):
    return 1.0 + (ratios.cumsum() < threshold).sum()


def party_agreement__loop(scores, parties):
    hits = [(score < 0) == (parties[member] == "Republican") for member, score in scores.items() if member in parties]
    return max(hits.count(True), hits.count(False)) / len(hits)


def party_agreement__signs(scores, parties):
    product = (np.sign(scores) * parties.map(lambda party: 1 if party == "Republican" else -1)).dropna()
    return (1 + abs(product.mean())) / 2


def pca_svd__full_matrices(X, k):
    _, s, Vt = scipy.linalg.svd(X - np.mean(X, axis=0), lapack_driver="gesvd")
    return [(s**2 / X.shape[0])[:k], -Vt.T[:, :k]]


def pca_svd__of_the_transpose(X, k):
    V, s, _ = np.linalg.svd((X - X.mean(axis=0)).T / np.sqrt(len(X)), full_matrices=False)
    return s[:k] ** 2, V[:, :k]


def pca_svd__variance_of_scores(X, k):
    V = np.linalg.svd(np.linalg.qr(X - X.mean(axis=0), mode="r"))[2][:k].T
    return ((X - X.mean(axis=0)) @ V).var(axis=0), V


def classify__step_by_step(X_train, y_train, X_test, k):
    scaler, pca = StandardScaler(), PCA(n_components=k, svd_solver="full")
    model = LogisticRegression(max_iter=5000, tol=1e-8).fit(pca.fit_transform(scaler.fit_transform(X_train)), y_train)
    return model.predict(pca.transform(scaler.transform(X_test))).tolist()


def classify__own_components(X_train, y_train, X_test, k):
    middle, spread = X_train.mean(axis=0), X_train.std(axis=0, ddof=1)
    V = pca_svd((X_train - middle) / spread, k)[1]
    model = LogisticRegression(solver="newton-cg").fit((X_train - middle) / spread @ V, y_train)
    return model.predict_proba((X_test - middle) / spread @ V)[:, 1] > 0.5


def plot_kept__bars(variances):
    plt.figure()
    plt.bar(np.arange(len(variances)) + 1, np.cumsum(variances / sum(variances)))
    plt.xlabel("k")
    plt.ylabel("kept")
    return plt.gca()


def plot_kept__pandas(variances):
    kept = pd.Series(variances, range(1, len(variances) + 1)).cumsum() / variances.sum()
    return kept.plot(ax=plt.subplots()[1], xlabel="k", ylabel="kept", marker="o")


class OwnPCA__on_its_own(TransformerMixin, BaseEstimator):
    """With its own SVD."""

    def __init__(self, k=2):
        self.k = k

    def fit(self, X, y=None):
        self.mean_ = X.mean(axis=0)
        self.V_ = np.linalg.svd(X - self.mean_, full_matrices=False)[2][: self.k].T
        return self

    def transform(self, X):
        return (self.V_.T @ (X - self.mean_).T).T


remedy__in_brackets = "(C)"
