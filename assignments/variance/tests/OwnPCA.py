from otter.test_files import test_case

OK_FORMAT = False

name = "OwnPCA"
points = None

@test_case(points=0, hidden=False)
def test_new_rows(OwnPCA):
    """New rows, and a single one, after a second fit"""
    import numpy as np
    from checks import observe, same_up_to_sign

    def scores(OwnPCA, X, new):
        model = OwnPCA(2)
        model.fit(X[:, ::-1] * 2)
        model.fit(X)
        return np.vstack([model.transform(new[:-1]), model.transform(new[-1:])])
    X = np.array([[7.0, 10, 5], [-5, -6, 5], [5, -1, 5], [-3, 5, 5]])
    new = np.array([[4.0, 6, 9], [9, -4, 0], [0, 9, 5]])
    same_up_to_sign(observe(scores, OwnPCA, X, new), [[5, 0], [0, 10], [5, -5]], 'the scores')

@test_case(points=0, hidden=False)
def test_pipeline(OwnPCA):
    """In a pipeline that is copied, and then given another k"""
    import numpy as np
    from checks import observe, same_up_to_sign
    from sklearn.base import clone
    from sklearn.pipeline import make_pipeline

    def scores(OwnPCA, X):
        assert (model := OwnPCA(2)).fit(X.copy()) is model, 'Hint: fit has to return self.'
        given = X.copy()
        found = clone(make_pipeline(model)).set_params(ownpca__k=1).fit_transform(given, np.arange(len(X)))
        assert np.array_equal(given, X), 'Hint: Your estimator changed X.'
        return found
    X = np.array([[7.0, 10, 5], [-5, -6, 5], [5, -1, 5], [-3, 5, 5]])
    same_up_to_sign(observe(scores, OwnPCA, X), [[10], [-10], [0], [0]], 'the scores')

