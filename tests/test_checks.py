import sys

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from eigengrade import checks
from eigengrade.checks.diagnosis import how_to_recognise, listed_mistake
from eigengrade.checks.failures import Failure, raised
from eigengrade.checks.watching import forbidden_call, watch
from hypothesis import given
from hypothesis import strategies as st

MEAN, COVARIANCE = np.array([1.0, -2, 5]), np.array([[4, 1.5, 0], [1.5, 2, -1], [0, -1, 3]])
FACTOR = np.linalg.cholesky(COVARIANCE)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (None, "got None"),
        ([["1", "2"]], "real numbers"),
        (np.array([[1j, 2]]), "complex"),
        ([[1], [2, 3]], "real numbers"),
        ([1.0, 2.0], r"shape \(1, 2\), but it has shape \(2,\)"),
        (1.0, "shape"),
        ([[1, np.nan]], r"finite, but entry \[0, 1\] is nan"),
        ([[1, 2.5]], r"Expected 2 for entry \[0, 1\] of x, but got 2.5"),
        (np.float32([[1, 2]]) + np.float32(2e-7), "1.0000002"),
    ],
)
def test_close_stops_at_the_first_rung_that_fails(value, message):
    with pytest.raises(Failure, match=message):
        checks.close(value, [[1.0, 2.0]], "x")


@pytest.mark.parametrize("make", [np.array, np.ndarray.tolist, pd.DataFrame, np.ma.array, list, np.asfortranarray])
def test_any_array_like_will_do(make):
    expected = np.arange(6.0).reshape(3, 2)
    assert np.array_equal(checks.array(make(expected), (3, 2)), expected)


@pytest.mark.parametrize("make", [np.array, np.ndarray.tolist, list, pd.Series])
def test_real_numbers_count_whatever_type_numpy_gives_them(make):
    eigenvalues = np.sort(np.linalg.eig(np.array([[2.0, 1], [1, 2]]))[0]).astype(complex)
    checks.close(make(eigenvalues), [1, 3])
    checks.same_table(pd.Series(make(eigenvalues * (1 + 1e-13))), pd.Series([1.0, 3]))
    with pytest.raises(Failure, match="complex"):
        checks.close(make(eigenvalues + 1j), [1, 3])
    with pytest.raises(Failure):
        checks.same_table(pd.Series(make(eigenvalues + 1j)), pd.Series([1.0, 3]))


@given(st.integers(-100, 100))
def test_tolerances_scale_with_the_data(power):
    expected = np.array([3.0, 0, -1]) * 10.0**power
    checks.close(expected + 1e-12 * 10.0**power, expected)
    with pytest.raises(Failure):
        checks.close(expected + 1e-7 * 10.0**power, expected)


@pytest.mark.parametrize("size", [3, 100_000])
def test_an_infinite_expected_value_does_not_widen_the_tolerance(size):
    expected = np.r_[np.inf, np.zeros(size)]
    for wrong in (np.r_[expected[:-1], 5], np.zeros(size + 1)):
        with pytest.raises(Failure):
            checks.close(wrong, expected)


def test_signs_are_free_by_column_only():
    V = np.array([[1.0, 2], [3, -4]])
    checks.same_up_to_sign(V * [-1, 1], V)
    with pytest.raises(Failure):
        checks.same_up_to_sign(V * [[-1], [1]], V)


@given(st.integers(0, 999), st.sampled_from([5, 60]))
def test_any_basis_of_a_repeated_eigenvalue_but_no_other(seed, d):
    rng = np.random.default_rng(seed)
    V, values = np.linalg.qr(rng.normal(size=(d, d)))[0], np.r_[d + 9, d + 9, np.arange(d - 2, 0, -1)]

    def turned(i, j, angle):
        turn = np.eye(d)
        turn[np.ix_([i, j], [i, j])] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        return V @ turn * rng.choice([-1, 1], d)

    checks.same_subspaces(turned(0, 1, rng.uniform(0, 6)), V, values)
    checks.same_subspaces(turned(0, 1, 1)[:, :3], V[:, :3], values[:3])
    with pytest.raises(Failure, match="eigenvector"):
        checks.same_subspaces(turned(d - 2, d - 1, 1e-5), V, values)
    with pytest.raises(Failure, match="eigenvector"):
        checks.same_subspaces(turned(2, 3, 1e-5)[:, :3], V[:, :3], values[:3])
    with pytest.raises(Failure, match="length 1"):
        checks.same_subspaces(2 * V, 2 * V, values)
    with pytest.raises(Failure, match="length 1"):
        checks.orthonormal(V * np.r_[np.ones(d - 1), 1 + 1e-7], (d, d))


def test_tables_need_their_labels():
    table = pd.DataFrame([[1, 0]], ["a"], [9, 10])
    checks.same_table(table.astype(bool), table)
    with pytest.raises(Failure, match="missing value"):
        checks.same_table(table.astype(float).replace(0, np.nan), table)
    for wrong, message in [
        (table.to_numpy(), "DataFrame"),
        (table[[10, 9]], "column labels"),
        (1 - table, "row 'a', column 9"),
    ]:
        with pytest.raises(Failure, match=message):
            checks.same_table(wrong, table)


def test_unchanged_sees_changes_in_either_layout():
    assert checks.unchanged(np.sum, X=np.ones((2, 2))) == 4
    for change in (lambda X: X.fill(0), lambda X: X.flags.f_contiguous and X.fill(0)):
        with pytest.raises(Failure, match="X to be left"):
            checks.unchanged(change, X=np.ones((2, 2)))


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda rng: np.random.random(3), "same seed"),
        (lambda rng: np.random.default_rng(0).random(3), "different seeds"),
        (lambda rng: np.random.default_rng(rng.bit_generator.seed_seq).random(3), "second call"),
    ],
)
def test_only_the_given_generator(draw, message):
    checks.only_given_generator(lambda rng: rng.random(3), (3,))
    with pytest.raises(Failure, match=message):
        checks.only_given_generator(draw, (3,))


def test_within_memory():
    assert checks.within_memory(9, lambda n: np.ones(n).sum(), 10**6) == 10**6
    with pytest.raises(Failure, match="used 8 MB"):
        checks.within_memory(7, np.ones, 10**6)


@pytest.mark.parametrize(
    ("noise", "message"),
    [
        (lambda rng, shape: rng.normal(0.1, 1, shape), "the mean"),
        (lambda rng, shape: rng.normal(0, 1.05, shape), "covariance"),
        (lambda rng, shape: rng.normal(size=shape) @ FACTOR @ np.linalg.inv(FACTOR.T), "covariance"),
        (lambda rng, shape: rng.uniform(-(3**0.5), 3**0.5, shape), "bell shape"),
        (lambda rng, shape: rng.standard_t(8, shape) * 0.75**0.5, "bell shape"),
        (lambda rng, shape: rng.normal(size=shape)[rng.integers(shape[0], size=shape[0])], "different rows"),
        (lambda rng, shape: (z := rng.normal(size=shape))[z[:, 0].argsort()], "first half"),
        (lambda rng, shape: (z := rng.normal(size=shape)) - z.mean(axis=0), "more exact than chance"),
        (lambda rng, shape: rng.normal(size=shape).clip(-3, 3), "tails"),
    ],
)
def test_wrong_samplers_are_caught(noise, message):
    for seed in range(5):
        draws = MEAN + noise(np.random.default_rng(seed), (20_000, 3)) @ FACTOR.T
        with pytest.raises(Failure, match=message):
            checks.drawn_from_gaussian(draws, 20_000, MEAN, COVARIANCE)


@pytest.mark.parametrize(("risk", "count"), [(0.1, 300), (0.01, 5), (0.01, 300), (1e-9, 300)])
def test_right_samplers_are_rejected_less_often_than_the_risk(risk, count):
    rng, rejected, trials = np.random.default_rng(0), 0, 1000
    for _ in range(trials):
        try:
            checks.drawn_from_gaussian(
                rng.multivariate_normal(MEAN, COVARIANCE, count), count, MEAN, COVARIANCE, risk=risk
            )
        except Failure:
            rejected += 1
    assert rejected <= risk * trials


def test_drawn_from_any_distribution():
    rng = np.random.default_rng(0)
    checks.drawn_from(rng.exponential(2, 5000), 5000, scipy.stats.expon(scale=2).ppf)
    with pytest.raises(Failure, match="lie below"):
        checks.drawn_from(rng.exponential(0.5, 5000), 5000, scipy.stats.expon(scale=2).ppf)


def test_a_hint_needs_evidence():
    def wrong(*values):
        return Failure("", "x has wrong values", values).symptom

    shape, error = Failure("", "x has shape (2,)").symptom, raised("ValueError", "sizes 2 and 3").symptom
    behaviours = {"double": [wrong(2, 4), wrong(6)], "flat": [shape, None], "raises": [error, error]}
    known = [
        {"hint": name, **how_to_recognise(symptoms, [s for other, s in behaviours.items() if other != name])}
        for name, symptoms in behaviours.items()
    ]
    assert listed_mistake([wrong(2, 4), shape], known)["hint"] == "double"
    assert listed_mistake([shape, None], known)["hint"] == "flat"
    other_error = raised("ValueError", "something else").symptom
    for unknown in ([wrong(2, 4.01), wrong(6)], [shape, shape], [other_error, other_error], [None, None]):
        assert listed_mistake(unknown, known) is None


def test_forbidden_calls_are_seen_under_any_name():
    from sklearn.decomposition import PCA

    def called(action, *forbidden):
        with watch() as entries:
            action()
        return forbidden_call(entries, list(forbidden))

    hidden, model = {"f": np.cov}, PCA()
    assert called(lambda: hidden["f"](np.eye(2)), "numpy.corrcoef", "numpy.cov") == "numpy.cov"
    assert called(lambda: model.fit(np.eye(2)), "sklearn.decomposition") == "sklearn.decomposition"
    assert called(lambda: sorted([2, 1]), "sorted") == "sorted"
    assert not called(lambda: (np.mean([1]), PCA, "np.cov(X)"), "numpy.cov", "sklearn.decomposition", "not.loaded")


def test_a_tensor_that_tracks_gradients_is_compared_in_a_notebook_as_in_the_judge(monkeypatch):
    class Tracked:
        def __array__(self, *args, **options):
            raise RuntimeError("requires grad")

        def detach(self):
            return np.array(2.0)

    monkeypatch.setitem(sys.modules, "torch", sys)
    checks.close([Tracked(), Tracked()], [2, 2])
    with pytest.raises(AssertionError):
        checks.close(Tracked(), 3)
