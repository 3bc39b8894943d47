"""Known mistakes. Each is named answer__label. Its hint is its docstring or, for a variable, the text below it."""

import numpy as np


def moving_average__sums(values, width):
    """Those are the windows' sums. Divide by the width."""
    return np.array([values[start : start + width].sum() for start in range(len(values) - width + 1)])


def largest_rise__absolute(values, width):
    """You found the largest change, which here is a fall. Only rises count."""
    return np.abs(values[width:] - values[:-width]).max() / width


class Smoother__keeps_everything:
    """You sum up all the values so far. Use only the last `width`."""

    def __init__(self, width, summary):
        self.summary, self.values = summary, []

    def add(self, value):
        self.values.append(value)
        return self.summary(self.values)


lag__at_once = "a"
"On the first day only one of the values in the window is new."
