"""Other right answers, each named question__label. `eigengrade audit` requires full marks for every one."""

import numpy as np


def moving_average__running_totals(values, width):
    totals = np.concatenate([[0], np.cumsum(values)])
    return list((totals[width:] - totals[:-width]) / width)
