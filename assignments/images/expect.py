"""What the tests expect of each answer, given what should come out."""

from collections.abc import Callable
from typing import Any

import numpy as np
from checks import call, close, parts

Answer = Callable[..., Any]


def distances_are(result: Any, expected: Any, references: np.ndarray) -> None:
    """To six digits of the points' size, which leaves room for expanding |a - b|² into three terms."""
    close(result, expected, "the distances", tolerance=1e-6, scale=np.abs(references).max())


def fits_classes(class_gaussians: Answer, Z: np.ndarray, labels: np.ndarray, expected: dict[int, Any]) -> None:
    fitted = call(class_gaussians, Z, labels)
    assert isinstance(fitted, dict), f"Expected a dict, but got a {type(fitted).__name__}."
    assert set(fitted) == set(expected), (
        f"Expected the keys {[int(label) for label in expected]}, but got [{', '.join(map(str, fitted))[:200]}]."
    )
    for label, (mean, covariance) in expected.items():
        got_mean, got_covariance = parts(fitted[label], "mean", "covariance")
        close(got_mean, mean, f"the mean of class {label}", scale=np.abs(Z).max())
        close(got_covariance, covariance, f"the covariance of class {label}")
