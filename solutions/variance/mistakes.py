"""Known mistakes. Each function is named question__label, and its docstring is the hint that students read."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from reference import standardize
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def vote_matrix__transposed(votes):
    """Your rows are roll calls. Members go in the index, and roll calls in the columns."""
    return votes.pivot(index="roll call", columns="member", values="vote") == "Yes"


def vote_matrix__anything_but_no(votes):
    """You count every vote other than No as a Yes. Only "Yes" is 1."""
    return votes.pivot(index="member", columns="roll call", values="vote") != "No"


def vote_matrix__gaps_left(votes):
    """Where a member has no row for a roll call, your table holds NaN. Make those 0."""
    return votes.assign(vote=(votes["vote"] == "Yes") * 1).pivot(index="member", columns="roll call", values="vote")


def vote_matrix__filtered_first(votes):
    """Members and roll calls without a single Yes are missing. Do not filter the rows before you reshape."""
    yes = votes[votes["vote"] == "Yes"]
    return pd.crosstab(yes["member"], yes["roll call"])


def vote_matrix__labels_lost(votes):
    """You return a bare array. Return the DataFrame, with its labels."""
    return (votes.pivot(index="member", columns="roll call", values="vote") == "Yes").to_numpy()


def vote_matrix__in_place(votes):
    """You change the caller's table by assigning to a column. Work on a copy, or use assign."""
    votes["vote"] = (votes["vote"] == "Yes") * 1
    return votes.pivot(index="member", columns="roll call", values="vote").fillna(0)


def smallest_k__index(ratios, threshold):
    """Your k is one too small: it is a position counted from 0, and not a number of components."""
    return np.argmax(ratios.cumsum() >= threshold)


def smallest_k__strictly_above(ratios, threshold):
    """You take one component too many when the threshold is reached exactly. Reaching it is enough."""
    return np.argmax(ratios.cumsum() > threshold) + 1


def smallest_k__counted_from_the_end(ratios, threshold):
    """You count the running totals that reach the threshold. Find the first one that does."""
    return np.sum(ratios.cumsum() >= threshold)


def party_agreement__one_sign(scores, parties):
    """You assume that Republicans have the positive sign. Try both rules and keep the better one."""
    known = scores.index.intersection(parties.index)
    return ((scores[known] > 0) == (parties[known] == "Republican")).mean()


def party_agreement__unknown_members_counted(scores, parties):
    """You count members who are not in the roster. Leave them out."""
    share = ((scores > 0) == (parties.reindex(scores.index) == "Republican")).mean()
    return max(share, 1 - share)


def party_agreement__matched_by_position(scores, parties):
    """You pair scores with parties by position. The two are in different orders, so match them by member."""
    share = np.mean((scores.to_numpy() > 0) == (parties.to_numpy() == "Republican"))
    return max(share, 1 - share)


def party_agreement__count(scores, parties):
    """That is a number of members. Return their share."""
    known = scores.index.intersection(parties.index)
    right = ((scores[known] > 0) == (parties[known] == "Republican")).sum()
    return max(right, len(known) - right)


def pca_svd__not_centered(X, k):
    """You decomposed X as it is. Center its columns first."""
    _, s, Vt = np.linalg.svd(X, full_matrices=False)
    return s[:k] ** 2 / len(X), Vt[:k].T


def pca_svd__singular_values(X, k):
    """You return the singular values. Turn them into variances."""
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return s[:k], Vt[:k].T


def pca_svd__n_minus_1(X, k):
    """Your variances are n / (n − 1) times too large: divide by n."""
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return s[:k] ** 2 / (len(X) - 1), Vt[:k].T


def pca_svd__third_result_taken_for_v(X, k):
    """The SVD's third result is the transpose of V, so the components are its rows."""
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0))
    return s[:k] ** 2 / len(X), Vt[:, :k]


def pca_svd__components_in_rows(X, k):
    """Your components are in rows. Return them as columns."""
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return s[:k] ** 2 / len(X), Vt[:k]


def classify__not_standardized(X_train, y_train, X_test, k):
    """Your predictions are those of PCA on the raw columns. Standardize first."""
    return make_pipeline(PCA(k), LogisticRegression()).fit(X_train, y_train).predict(X_test)


def classify__k_ignored(X_train, y_train, X_test, k):
    """Your predictions are those of all the features. Keep only k components."""
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(X_train, y_train).predict(X_test)


def classify__probabilities(X_train, y_train, X_test, k):
    """You return two columns of probabilities. Return one label for each row."""
    return make_pipeline(StandardScaler(), PCA(k), LogisticRegression()).fit(X_train, y_train).predict_proba(X_test)


def classify__test_rows_scaled_alone(X_train, y_train, X_test, k):
    """You standardize the test rows with their own mean and spread. Use those of the training rows."""
    model = make_pipeline(PCA(k), LogisticRegression()).fit(standardize(X_train), y_train)
    return model.predict(standardize(X_test))


def classify__fitted_to_all_rows(X_train, y_train, X_test, k):
    """The test rows leak into your scaling or your components. Fit both to the training rows, and only apply them
    to the test rows."""
    steps = make_pipeline(StandardScaler(), PCA(k)).fit(np.vstack([X_train, X_test]))
    return LogisticRegression().fit(steps.transform(X_train), y_train).predict(steps.transform(X_test))


def plot_kept__each_alone(variances):
    """You plot each component's own share. The first k together keep the sum of theirs."""
    _, ax = plt.subplots()
    ax.plot(range(1, len(variances) + 1), variances / variances.sum())
    ax.set(xlabel="k", ylabel="Share")
    return ax


def plot_kept__from_zero(variances):
    """Your k starts at 0. The first point is for one component."""
    _, ax = plt.subplots()
    ax.plot(range(len(variances)), variances.cumsum() / variances.sum())
    ax.set(xlabel="k", ylabel="Share")
    return ax


def plot_kept__not_shares(variances):
    """You plot variances, and not shares of their total."""
    _, ax = plt.subplots()
    ax.plot(range(1, len(variances) + 1), variances.cumsum())
    ax.set(xlabel="k", ylabel="Share")
    return ax


def plot_kept__percent(variances):
    """You plot percentages. Shares run from 0 to 1."""
    _, ax = plt.subplots()
    ax.plot(range(1, len(variances) + 1), 100 * variances.cumsum() / variances.sum())
    ax.set(xlabel="k", ylabel="Share")
    return ax


class OwnPCA__own_mean(TransformerMixin, BaseEstimator):
    """transform centers the rows on their own mean. Use the one that fit learned."""

    def __init__(self, k=2):
        self.k = k

    def fit(self, X, y=None):
        self.mean_ = X.mean(axis=0)
        self.V_ = np.linalg.svd(X - self.mean_, full_matrices=False)[2][: self.k].T
        return self

    def transform(self, X):
        return (X - X.mean(axis=0)) @ self.V_


class OwnPCA__not_centered(TransformerMixin, BaseEstimator):
    """transform does not subtract the training mean."""

    def __init__(self, k=2):
        self.k = k

    def fit(self, X, y=None):
        self.mean_ = X.mean(axis=0)
        self.V_ = np.linalg.svd(X - self.mean_, full_matrices=False)[2][: self.k].T
        return self

    def transform(self, X):
        return X @ self.V_


remedy__more_rows = "a"
"More rows would only make the two histograms on the first component more alike."

remedy__flexible = "b"
"Both classes have the same distribution on the first component, so no classifier can tell them apart by it."

remedy__rescaled = "d"
"Rescaling stretches both histograms alike, and they overlap as before."
