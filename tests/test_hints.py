"""General rules name a cause with no list of mistakes, and real data is compared as people would."""

import datetime

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from eigengrade.checks import close, same_choice, same_plot, same_table
from eigengrade.checks.diagnosis import Outcome, general_hint
from eigengrade.checks.failures import Failure, as_failure
from eigengrade.checks.inputs import Call, show_input
from hypothesis import given
from hypothesis import strategies as st

X = np.random.default_rng(0).normal(size=(7, 4))


def right(X):
    return np.cumsum(X, axis=0) + 0.25


def hint(answer, inputs=(X,)):
    outcomes = []
    for table in inputs:
        try:
            close(answer(table.copy()), right(table))
            failure = None
        except Exception as error:
            failure = as_failure(error)
        outcomes.append(Outcome("a case", failure, [Call({"X": table})]))
    return general_hint(outcomes)


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (lambda X: right(X) * 7 / 6, "times n / (n − 1), where n is the number of rows of X"),
        (lambda X: right(X) * 0.37, "times one constant"),
        (lambda X: right(X) + 2, "plus one constant"),
        (lambda X: right(X) * [1, 2, 3, 5], "scaled by one factor in each column"),
        (lambda X: right(X) - X.mean(axis=0), "too small by exactly the column means of X"),
        (lambda X: right(X).T, "transposed"),
        (lambda X: right(X)[:, ::-1], "columns in reverse order"),
        (lambda X: right(X).ravel(), "flattened"),
        (lambda X: right(X)[:-1], "too few rows"),
        (lambda X: right(X) + 1e-17j, "complex"),
        (lambda X: right(X).astype("float32"), "float32"),
        (lambda X: X, "just X, unchanged"),
        (lambda X: None, "without return"),
        (lambda X: X @ X, "4 columns on its left and 7 rows on its right"),
        (lambda X: X - X.mean(axis=1), "shapes (7,4) and (7,)"),
        (lambda X: sorted([(1, X), (1, -X)]), "sorted without a key"),
    ],
)
def test_a_cause_is_named(answer, says):
    assert says in hint(answer)


def test_what_the_failing_inputs_share_is_named():
    def in_place(X):
        X += 0.0
        return right(X)

    assert "fails only where X has the type int64" in hint(in_place, [X, X.T, np.arange(6).reshape(2, 3)])


@given(st.integers(0, 10**6))
def test_unrelated_numbers_get_no_hint(seed):
    assert (
        hint(lambda X: right(X) + np.random.default_rng(seed).normal(size=X.shape) * np.resize([1, -1, 3], X.shape))
        == ""
    )


def test_only_a_small_input_is_shown():
    assert show_input(Call({"k": 2, "v": np.arange(2)})) == "Input:\nk = 2\nv = [0, 1]"
    assert show_input(Call({"X": np.ones((30, 30))})) == ""


TABLE = pd.DataFrame(
    {
        "name": ["Ana", None, "Li"],
        "mass": [1.5, np.nan, 1e-3],
        "day": pd.to_datetime(["2020-01-01", None, "2020-03-01"]),
        "kind": pd.Categorical(["x", "y", "x"]),
    }
)


def test_tables_of_text_dates_categories_and_gaps():
    same_table(TABLE, TABLE)
    same_table(TABLE.astype({"kind": object, "mass": "Float64"}).assign(day=TABLE.day.dt.date), TABLE)
    same_table(TABLE.iloc[::-1].reset_index(drop=True), TABLE, ordered=False)
    close([np.inf, np.nan, 1], [np.inf, np.nan, 1])
    same_choice(["(B)", "a."], {"a", "b"})


@pytest.mark.parametrize(
    ("table", "says"),
    [
        (TABLE.assign(name=["Ana", None, "li"]), "Expected 'Li' in row 2, column 'name'"),
        (TABLE.assign(mass=[1.5, 0, 1e-3]), "Expected a missing value in row 1, column 'mass'"),
        (TABLE.assign(day=TABLE.day + datetime.timedelta(1)), "row 0, column 'day'"),
        (TABLE.iloc[::-1], "row labels"),
    ],
)
def test_the_first_difference_is_named(table, says):
    with pytest.raises(Failure, match=says):
        same_table(table, TABLE)


@pytest.mark.parametrize("kind", ["line", "bar", "barh", "dots"])
def test_a_plot_is_read_however_it_was_drawn(kind):
    ax = plt.figure().subplots()
    series = pd.Series([4, 2.5, 7], ["a", "b", "c"])
    ax.scatter(series.index, series) if kind == "dots" else series.plot(kind=kind, ax=ax)
    ax.set(ylabel="Mass (g)")
    points = [(y, x) if kind == "barh" else (x, y) for x, y in series.items()]
    same_plot(ax.figure, points, ylabel="mass")
    for wrong in ({"points": points[:2]}, {"xlabel": True}, {"ylabel": "height"}):
        with pytest.raises(Failure):
            same_plot(ax, **wrong)
    plt.close("all")
