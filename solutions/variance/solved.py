"""The hidden tests' real inputs with the reference's results, worked out once for a whole class."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import reference
from coursedata import load_parties, votes_folder
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


@cache
def votes() -> SimpleNamespace:
    table = pd.read_csv(votes_folder() / "votes.csv")
    matrix = reference.vote_matrix(table)
    X = matrix.to_numpy()
    pca = PCA().fit(X)
    scores = pd.Series(pca.transform(X)[:, 0], matrix.index)
    parties = pd.Series(load_parties())
    return SimpleNamespace(
        table=table, matrix=matrix, X=X, variances=pca.explained_variance_, scores=scores, parties=parties
    )


@cache
def tumors() -> SimpleNamespace:
    X, y = load_breast_cancer(return_X_y=True)
    return SimpleNamespace(X=X, y=y, ratios=PCA().fit(StandardScaler().fit_transform(X)).explained_variance_ratio_)


@cache
def clear_cases(k: int) -> SimpleNamespace:
    """Test rows far enough from the boundary that no solver's tolerance could change their prediction."""
    X, y = tumors().X, tumors().y
    model = make_pipeline(StandardScaler(), PCA(k), LogisticRegression()).fit(X[::2], y[::2])
    new = X[1::2][np.abs(model.decision_function(X[1::2])) > 0.25]
    return SimpleNamespace(args=(X[::2], y[::2], new, k), predictions=reference.classify(X[::2], y[::2], new, k))
