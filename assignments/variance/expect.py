"""Small inputs for the tests, and what they expect of each answer."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from checks import array, call, close, parts, same_up_to_sign

Answer = Callable[..., Any]


def ballots(*rows: tuple[Any, Any, str]) -> pd.DataFrame:
    """A long table from (member, roll call, vote) rows."""
    return pd.DataFrame(rows, columns=["member", "roll call", "vote"]).assign(chamber="House", note=None)


def finds_components(pca_svd: Answer, X: np.ndarray, variances: Any, V: Any) -> None:
    got_variances, got_V = parts(call(pca_svd, X, len(variances)), "variances", "V")
    close(got_variances, variances, "variances")
    same_up_to_sign(got_V, V, "V", tolerance=1e-6)
    for got, variance in zip(np.asarray(got_variances), variances, strict=True):
        assert abs(got - variance) <= 1e-4 * variance, (
            f"Expected the small variance {variance:.5g} to four digits, but got {got:.5g}. "
            "Hint: The digits of a tiny variance are lost as soon as the data is multiplied by itself."
        )


def patients(shift: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Sixty rows with a label. One column is irrelevant but has huge units, and two are strongly correlated."""
    i = np.arange(60) + shift
    shared, contrast, irrelevant = np.sin(i * 1.7), np.sin(i * 2.9 + 1), np.sin(i * 0.83 + 2)
    X = np.column_stack([1000 * irrelevant, 5 + shared + 0.4 * contrast, 0.01 * (shared - 0.4 * contrast)])
    return X, (shared + contrast > 0.2).astype(int)


def along_a_line() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Ten training rows with one positive label, and test rows on both sides of the boundary."""
    direction = np.arange(1.0, 5)
    new = [0, 3, 6, 8, 9, 9.4, 10.6, 11, 12, 14, 17, 20]
    return np.outer(np.arange(10), direction), np.arange(10) // 9, np.outer(new, direction)


def ignores_other_rows(classify: Answer, X: np.ndarray, y: np.ndarray, new: np.ndarray, k: int) -> None:
    """If nothing is fitted to the test rows, strangers among them change no prediction."""
    alone = array(call(classify, X, y, new, k), (len(new),), "the predictions")
    for strangers in (new + 40 * X.std(axis=0), 60 * X.std(axis=0) * np.sin(np.arange(new.size).reshape(new.shape))):
        together = array(call(classify, X, y, np.vstack([new, strangers]), k), (2 * len(new),), "the predictions")
        changed = np.count_nonzero(together[: len(new)] != alone)
        assert not changed, (
            "Expected a row's prediction not to depend on the other test rows, but adding some changed it. "
            "Hint: Something is being fitted to the test rows."
        )
