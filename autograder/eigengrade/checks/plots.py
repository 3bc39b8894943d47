"""Reading a figure's points and labels, whether Matplotlib, pandas or seaborn drew it."""

import sys
from typing import Any

import numpy as np

from .arrays import describe_value
from .failures import Failure

LABELS = {"xlabel": "x-axis label", "ylabel": "y-axis label", "title": "title", "legend": "legend"}


def same_plot(actual: Any, points: Any = None, *, tolerance: float = 1e-6, **labels: Any) -> None:
    """A Figure or Axes shows these (x, y) points in any order, as a line, dots or bars. A category is given as text.

    `xlabel`, `ylabel` and `title` are True for any text, or words that it must hold. `legend` is True or its entries.
    """
    plot = actual if isinstance(actual, dict) and "marks" in actual else read_plot(actual)
    if plot is None:
        got = describe_value(actual)
        raise Failure(f"Expected a Figure or its Axes, but got {got}.", f"the plot is {got}", hint="Return the Axes.")
    if points is not None:
        _same_points(plot, [tuple(point) for point in points], tolerance)
    for key, wanted in labels.items():
        text = " | ".join(plot[key]) if key == "legend" else plot[key]
        for words in [""] if wanted is True else [wanted] if isinstance(wanted, str) else wanted:
            if not text.strip() or words.casefold() not in text.casefold():
                needs = f"to say {words!r}" if words else "to have some text"
                problem = f"says {text[:200]!r}" if text.strip() else "is missing"
                hint = "" if text.strip() else f"Your plot has no {LABELS[key]}."
                raise Failure(f"Expected the {LABELS[key]} {needs}, but it {problem}.", f"{key} {problem}", hint=hint)


def read_plot(value: Any) -> dict[str, Any] | None:
    """As plain values, or None for what is no plot. Of several Axes, the first that shows anything is read."""
    if "matplotlib.figure" not in sys.modules:
        return None
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    figure = value.figure if type(value).__module__.startswith("seaborn") else value
    if not isinstance(figure, Figure | Axes):
        return None
    grid = figure.axes if isinstance(figure, Figure) else [figure]
    if not (ax := next((ax for ax in grid if _marks(ax)), grid[0] if grid else None)):
        return {"marks": [], "ticks": [{}, {}], "xlabel": "", "ylabel": "", "title": "", "legend": []}
    whole: Any = ax.figure
    legends = [legend for legend in (ax.get_legend(), *whole.legends) if legend]
    return {
        "marks": _marks(ax),
        "ticks": [{tick.get_text(): tick.get_position()[i] for tick in ticks} for i, ticks in enumerate(_ticks(ax))],
        "xlabel": ax.get_xlabel() or whole.get_supxlabel(),
        "ylabel": ax.get_ylabel() or whole.get_supylabel(),
        "title": "".join(map(ax.get_title, ("left", "center", "right"))) or whole.get_suptitle(),  # type: ignore[arg-type]
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
    }


def _ticks(ax: Any) -> tuple[Any, Any]:
    return ax.get_xticklabels(), ax.get_yticklabels()


def _marks(ax: Any) -> list[tuple[str, np.ndarray]]:
    """Each line, each set of dots and each set of bars, as rows of x and y."""
    marks = [("line", line.get_xydata()) for line in ax.lines if line.get_transform() is ax.transData]
    marks += [("dots", dots.get_offsets()) for dots in ax.collections if type(dots).__name__ == "PathCollection"]
    for bars in ax.containers:
        if orientation := getattr(bars, "orientation", None):
            sizes = [(b.get_center()[0], b.get_height(), b.get_width(), b.get_center()[1]) for b in bars.patches]
            marks.append(("bars", [size[:2] if orientation == "vertical" else size[2:] for size in sizes]))
    rows: list[tuple[str, np.ndarray]] = [
        (kind, np.ma.filled(np.ma.asarray(xy, float), np.nan).reshape(-1, 2)) for kind, xy in marks
    ]
    return [(kind, finite) for kind, xy in rows if len(finite := xy[np.isfinite(xy).all(axis=1)])]


def _same_points(plot: dict[str, Any], points: list[tuple[Any, ...]], tolerance: float) -> None:
    # The same points may be drawn twice, as a line and as dots, and error bars or a trend may be drawn over them.
    marks = plot["marks"]
    kinds = [[xy for kind, xy in marks if kind == one] for one in ("bars", "dots", "line")]
    choices = [np.vstack(group) for group in (*kinds, *([xy] for _, xy in marks)) if group]
    if not choices:
        raise Failure("Expected points on the plot, but it is empty.", "empty plot", hint="Nothing is drawn on it.")

    def shown(wanted: list[tuple[Any, ...]]) -> bool:
        by_tick = [[_position(plot["ticks"][i], v, True) for i, v in enumerate(point)] for point in wanted]
        by_value = [[_position(plot["ticks"][i], v, False) for i, v in enumerate(point)] for point in wanted]
        options = [(np.array(by_value), choices), (np.array(by_tick), choices[: bool(kinds[0])])]
        return any(_alike(drawn, want, tolerance) for want, found in options for drawn in found)

    if shown(points):
        return
    drawn, hint = choices[0], ""
    if shown([point[::-1] for point in points]):
        hint = "Your points are right, but x and y have changed places."
    first = ", ".join(f"({x:g}, {y:g})" for x, y in drawn[:4])
    wanted = ", ".join(
        f"({x if isinstance(x, str) else f'{x:g}'}, {y if isinstance(y, str) else f'{y:g}'})" for x, y in points[:4]
    )
    message = f"Expected {len(points)} points, starting {wanted}. The plot shows {len(drawn)}, starting {first}."
    raise Failure(message, "the plot has other points", drawn, hint=hint)


def _position(ticks: dict[str, float], value: Any, by_tick: bool) -> float:
    """Bar charts put even numbers at positions 0, 1, 2 and so on, and write them on the ticks."""
    if isinstance(value, str):
        return ticks.get(value, np.nan)
    is_category = by_tick and list(ticks.values()) == list(range(len(ticks)))
    return ticks.get(str(value), ticks.get(f"{value:g}", value)) if is_category else value


def _alike(drawn: np.ndarray, wanted: np.ndarray, tolerance: float) -> bool:
    if drawn.shape != wanted.shape or np.isnan(wanted).any():
        return False
    scale = np.maximum(np.abs(wanted).max(axis=0), 1e-300)

    def in_order(rows: np.ndarray) -> np.ndarray:
        return rows[np.lexsort(np.round(rows / scale, 5).T[::-1])] / scale

    return bool(np.abs(in_order(drawn) - in_order(wanted)).max() <= tolerance)
