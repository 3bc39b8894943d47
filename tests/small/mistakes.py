"""Known mistakes. Each function is named question__label, and its docstring is the hint that students read."""

import numpy as np


def moving_average__sums(values, width):
    """Those are the windows' sums. Divide by the width."""
    return np.array([values[start : start + width].sum() for start in range(len(values) - width + 1)])


def largest_rise__absolute(values, width):
    """You found the largest change, which here is a fall. Only rises count."""
    return np.abs(values[width:] - values[:-width]).max() / width
