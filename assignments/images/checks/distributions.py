"""Checking random draws, with a proven bound on how often a right sampler is rejected.

Each test below fails right draws with probability at most 2 exp(-t). A check that makes m tests sets
t = ln(2 m / risk), so that by the union bound it fails them with probability at most `risk`.
"""

import math
from collections.abc import Callable, Sequence
from itertools import takewhile
from statistics import NormalDist
from typing import Any

import numpy as np

from .arrays import array, largest
from .failures import Failure

RISK = 1e-9
LEVELS = np.array([0.001, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 0.999])
NORMAL_QUANTILES = np.array([NormalDist().inv_cdf(level) for level in LEVELS])
RADIUS_QUANTILES = -2 * np.log1p(-LEVELS)  # of x² + y², for two independent standard normals
_HINTS = {
    "repeats": "The same draw comes up again and again, so the draws are not new.",
    "balance": "The mean of your draws is exact, as if they were centered or mirrored afterwards.",
    "edge": "Your draws are cut off at some value.",
    "order": "Your draws come in some order, as if they were sorted.",
    "shape": "Your draws have the right mean and covariance, but the noise is not Gaussian.",
}


def drawn_from(
    actual: Any, count: int, quantile: Callable[[Any], Any], name: str = "the draws", *, risk: float = RISK
) -> None:
    """`count` independent numbers from the continuous distribution with this quantile function."""
    draws = array(actual, (count,), name)
    cuts = np.array([quantile(level) for level in LEVELS])
    shares = _shares_below(draws[None], cuts)
    if _implausible(shares, count, math.log(2 * len(LEVELS) / risk)):
        worst = np.abs(shares[0] - LEVELS).argmax()
        raise Failure(
            f"Expected {LEVELS[worst]:.1%} of {name} to lie below {cuts[worst]:.4g}, but {shares[0, worst]:.1%} do.",
            f"{name} have the wrong distribution",
            shares,
            3 / math.sqrt(count),
        )


def drawn_from_gaussian(
    actual: Any,
    count: int,
    mean: Any,
    covariance: Any,
    name: str = "the draws",
    *,
    basis: Any = None,
    offset: Any = 0.0,
    scales: Sequence[float] = (1.0,),
    risk: float = RISK,
) -> None:
    """`count` independent rows z from a Gaussian with this mean and full-rank covariance.

    With `basis` (orthonormal columns) and `offset`, the rows are `z @ basis.T + offset`. The covariance may
    be multiplied by any one of `scales`, such as n / (n - 1).
    """
    mean, covariance = np.asarray(mean, dtype=float), np.asarray(covariance, dtype=float)
    basis = np.eye(len(mean)) if basis is None else np.asarray(basis, dtype=float)
    rows = array(actual, (count, len(basis)), name)
    with np.errstate(all="ignore"):
        offset = np.broadcast_to(offset, len(basis))
        scores = basis.T @ rows.T  # one row for each coordinate, as from here on
        scores -= (offset @ basis)[:, None]
        if len(basis) > len(mean):
            _lie_in_span(rows, scores, basis, offset, name)
        variances, axes = np.linalg.eigh(covariance)
        white = (axes / np.sqrt(variances)) @ axes.T @ (scores - mean[:, None])
        flaws = list(
            takewhile(bool, (_flaw(white if scale == 1 else white / math.sqrt(scale), risk) for scale in scales))
        )
        if len(flaws) < len(scales):
            # Noise that was clipped piles up along the axes of its factor: symmetric, spectral or triangular.
            ends = [scores[j] / math.sqrt(covariance[j, j]) for j in (0, -1)]
            if not any(map(_piled_up, (white[0], axes[:, 0] @ white, *ends))):
                return
            flaws = ["edge"]
        flaws.sort(key=lambda flaw: flaw == "covariance")  # an allowed scale may leave only another flaw
        evidence = np.concatenate([white.mean(axis=1), _covariance(white).ravel()])
        slack = 8 * max(1.0, largest(evidence[len(mean) :])) / math.sqrt(count)
        seen = {
            "mean": f"the mean {_show(mean)}, but it is {_show(scores.mean(axis=1))}",
            "covariance": f"the covariance\n{_show(covariance)}\nbut it is\n{_show(_covariance(scores))}",
            "repeats": f"{count:,} different rows, but only {len(np.unique(white[0])):,} differ",
            "balance": "independent rows, but their mean is more exact than chance allows",
            "edge": "a Gaussian's tails, but several stop at exactly the same extreme value",
            "order": "independent rows, but the first half differs from the second",
            "shape": "a Gaussian's bell shape. The mean and covariance are right, but the shape is not",
        }[flaws[0]]
        hint = _HINTS.get(flaws[0]) or _about_moments(scores, mean, covariance, scales)
        if flaws[0] == "shape":
            evidence, slack = _shares_below((white**2).mean(axis=0)[None], RADIUS_QUANTILES / 2), 3 / math.sqrt(count)
    what = name if len(basis) == len(mean) and not np.any(offset) else f"the scores of {name}"
    raise Failure(f"Expected {what} to have {seen}.", f"{name}: {flaws[0]}", evidence, slack, hint)


def _lie_in_span(rows: np.ndarray, scores: np.ndarray, basis: np.ndarray, offset: Any, name: str) -> None:
    outside = np.vstack([scores, np.ones(len(rows))]).T @ np.vstack([basis.T, offset])
    outside -= rows
    # A factor of a singular covariance is only this exact. The first row is nearly always large enough to tell.
    if not any(largest(outside) <= 1e-6 * largest(some) for some in (rows[:1], rows)):
        evidence = np.concatenate([outside.mean(axis=0), outside.std(axis=0)])
        raise Failure(
            f"Expected {name} to lie in the plane that the components span through the mean, "
            f"but an entry is {largest(outside):.4g} away from it.",
            f"{name}: span",
            evidence,
            8 * largest(outside.std(axis=0)) / math.sqrt(len(rows)) + 1e-5 * largest(evidence),
            _about_the_plane(outside, basis, offset),
        )


def _about_the_plane(outside: np.ndarray, basis: np.ndarray, offset: Any) -> str:
    if largest(outside.std(axis=0)) > 1e-6 * largest(outside):
        return "Your draws vary in directions that the components do not span. Check how you decode the scores."
    is_missing = np.allclose(outside[0], offset - basis @ (basis.T @ offset))
    return "Your draws vary in the right directions, but " + (
        "the mean is not added." if is_missing else "are shifted."
    )


def _about_moments(scores: np.ndarray, mean: np.ndarray, covariance: np.ndarray, scales: Sequence[float]) -> str:
    count, got, middle = scores.shape[1], _covariance(scores), scores.mean(axis=1)
    noise, spread, variances = 6 / math.sqrt(count), np.sqrt(got.diagonal()), np.diag(covariance.diagonal())

    ratios = spread / np.sqrt(covariance.diagonal())

    def is_near(other: np.ndarray, entries: Any = ...) -> bool:
        allowed = noise * np.outer(spread, spread)
        return any((np.abs(got - scale * other) <= allowed)[entries].all() for scale in (*scales, max(scales) ** 2))

    centers = {"": mean, "are centered on zero": 0 * mean, "have twice the right mean": 2 * mean, "are shifted": middle}
    spreads = {
        "": is_near(covariance),
        "have variance 1 in every direction": is_near(np.eye(len(mean))),
        "have the right variances, but are uncorrelated": is_near(variances),
        "have the right variances, but the wrong correlations": is_near(covariance, np.eye(len(mean), dtype=bool)),
        "have the square of the right covariance": is_near(covariance @ covariance),
        "have the squares of the right variances": is_near(variances**2),
        "have the square roots of the right variances": is_near(np.sqrt(variances), np.eye(len(mean), dtype=bool)),
        "have a covariance of the right shape, but the wrong size": is_near(
            covariance * got.trace() / covariance.trace()
        ),
        "have the right correlations, but other variances": is_near(covariance * np.outer(ratios, ratios)),
        "are uncorrelated": is_near(np.diag(got.diagonal())),
        "have another covariance": True,
    }
    center = next(words for words, other in centers.items() if (np.abs(middle - other) <= noise * spread).all())
    found = list(filter(None, [center, next(words for words, fits in spreads.items() if fits)]))
    return f"The scores of your draws {', and '.join(found)}." if found and found != ["have another covariance"] else ""


def _flaw(white: np.ndarray, risk: float) -> str:
    """The first way in which the columns are not independent standard normal vectors, if any."""
    k, n = white.shape
    t = math.log(2 * (4 + k * k + (4 * k - 3) * len(LEVELS)) / risk)

    def off(squares: list[float], degrees: int, two_sided: bool = True) -> bool:
        """Laurent and Massart's bounds for chi-squared sums."""
        spread = 2 * math.sqrt(degrees * t)
        low = degrees - spread if two_sided else -1
        return not all(low <= total <= degrees + spread + 2 * t for total in squares)

    # Two equal float64 draws are rare enough; two such pairs are far rarer than the risk.
    ordered = np.sort(white[0])
    if np.count_nonzero(ordered[1:] - ordered[:-1] == 0) > 1:
        return "repeats"
    moments = n * _covariance(white)
    i, j = np.nonzero(np.arange(k)[:, None] < np.arange(k))
    middle = (moments[i, i] + moments[j, j]) / 2
    along_lines = np.concatenate([moments.diagonal(), middle + moments[i, j], middle - moments[i, j]])
    if off(along_lines.tolist(), n - 1) or off([moments.trace()], (n - 1) * k):
        return "covariance"
    if off([miss := _squared_mean(white)], k, two_sided=False):
        return "mean"
    # A chi-squared sum lies below x with probability at most (x / 2)^(k / 2) / Γ(k / 2 + 1).
    if miss < 2 * math.exp((math.lgamma(k / 2 + 1) - t) * 2 / k):
        return "balance"
    if n > 1 and off([_squared_mean(white[:, : n // 2])], k, two_sided=False):
        return "order"
    coarse = white.astype(np.float32)  # plenty for counting, and twice as quick
    first, second = coarse[:-1], coarse[1:]
    shares = [
        _shares_below(coarse, NORMAL_QUANTILES),
        *(_shares_below(diagonal, math.sqrt(2) * NORMAL_QUANTILES) for diagonal in (first + second, first - second)),
        _shares_below(first**2 + second**2, RADIUS_QUANTILES),
    ]
    return "shape" if _implausible(np.concatenate(shares), n, t) else ""


def _squared_mean(white: np.ndarray) -> float:
    """Chi-squared, with a degree of freedom for each row."""
    totals = white.sum(axis=1)
    return float(totals @ totals) / white.shape[1]


def _piled_up(line: np.ndarray) -> bool:
    """Five normal draws within 1e-8 of the largest have a probability below 1e-28."""
    return bool(np.count_nonzero(line > line.max() - 1e-8) >= 5)


def _covariance(coordinates: np.ndarray) -> np.ndarray:
    centered = coordinates - coordinates.mean(axis=1, keepdims=True)
    return centered @ centered.T / coordinates.shape[1]


def _shares_below(lines: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    if lines.shape[1] < 3_000:  # short lines are quicker to sort than to pass over for each cut
        counts: Any = [line.searchsorted(cuts) for line in np.sort(lines)]
    else:
        counts = [[np.count_nonzero(line < cut) for cut in cuts.tolist()] for line in lines]
    return np.reshape(counts, (-1, len(cuts))) / lines.shape[1]


def _implausible(shares: np.ndarray, count: int, t: float) -> bool:
    """Chernoff's bound for a binomial share: count * KL(share, level) > t."""
    p = np.clip(shares, 1e-15, 1 - 1e-15)
    return bool((count * (p * np.log(p / LEVELS) + (1 - p) * np.log((1 - p) / (1 - LEVELS))) > t).any())


def _show(values: np.ndarray) -> str:
    return np.array2string(values, threshold=30, edgeitems=2, formatter={"float": "{:.4g}".format})
