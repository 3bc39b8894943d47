"""The course's way of drawing. The colors are Okabe and Ito's, which color-blind readers can tell apart."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

BLUE, ORANGE, GREEN, PINK, SKY, GRAY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#777777"
PARTY_STYLES = {"Democrat": (BLUE, "o"), "Republican": (ORANGE, "^"), "Other": ("black", "s")}

plt.rcParams.update(
    {
        "figure.figsize": (6.5, 4),
        "figure.constrained_layout.use": True,
        "font.size": 11,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": plt.cycler(color=[BLUE, ORANGE, GREEN, PINK, SKY]),
    }
)


def scatter_by_party(ax: Any, points: np.ndarray, parties: Sequence[str] | None = None) -> None:
    """With a little jitter, since members who vote alike would hide each other."""
    jittered = points[:, :2] + np.random.default_rng(0).normal(0, 0.04, (len(points), 2))
    if parties is None:
        ax.scatter(*jittered.T, s=16, c="black", alpha=0.45, linewidths=0)
        return
    groups = np.array([party if party in PARTY_STYLES else "Other" for party in parties])
    for party, (color, marker) in PARTY_STYLES.items():
        if (groups == party).any():
            ax.scatter(*jittered[groups == party].T, s=16, c=color, marker=marker, alpha=0.6, label=party)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def show_images(rows: dict[str, Any], titles: Sequence[Any] = (), signed: bool = False) -> None:
    """A labelled row of 28 × 28 pictures for each entry. `signed` shows negative values blue and positive red."""
    width = max(len(images) for images in rows.values())
    size = (1.05 * width + 0.4, 1.12 * len(rows) + 0.25 * bool(len(titles)))
    _, grid = plt.subplots(len(rows), width, figsize=size, squeeze=False, subplot_kw={"xticks": [], "yticks": []})
    for axes, (label, images) in zip(grid, rows.items(), strict=True):
        axes[0].set_ylabel(label, fontsize=10)
        for ax, image in zip(axes, np.asarray(images), strict=False):
            top = np.abs(image).max() if signed else 255
            ax.imshow(image.reshape(28, 28), cmap="RdBu_r" if signed else "gray_r", vmin=-top * signed, vmax=top)
            ax.spines[:].set_visible(False)
    for ax, title in zip(grid[0], titles, strict=False):
        ax.set_title(title, fontsize=10)
    plt.show()
