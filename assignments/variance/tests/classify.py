from otter.test_files import test_case

OK_FORMAT = False

name = "classify"
points = None

@test_case(points=0, hidden=False)
def test_no_leakage(classify):
    """Other test rows do not change a prediction"""
    from expect import ignores_other_rows, patients
    ignores_other_rows(classify, *patients(), patients(100)[0], 1)

@test_case(points=0, hidden=False)
def test_one_component(classify):
    """One component, where one column has huge units"""
    import numpy as np
    from checks import call, close
    from expect import patients
    new = np.delete(patients(100)[0], [1, 7, 9, 12, 22, 24, 28, 33, 35, 38, 44, 46, 50], axis=0)
    expected = [1, 0, 0, 1, 1, 0, 1, 0, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 1, 0, 1, 1, 0, 1, 1, 0, 1, 0, 1, 0, 0, 1, 1, 0, 1, 0, 1, 1, 0, 1, 1, 0, 0, 1, 1, 0, 1]
    close(call(classify, *patients(), new, 1), expected, 'the predictions')

@test_case(points=0, hidden=False)
def test_all_components(classify):
    """All three components"""
    import numpy as np
    from checks import call, close
    from expect import patients
    new = np.delete(patients(100)[0], [1, 7, 9, 12, 22, 24, 28, 33, 35, 38, 44, 46, 50], axis=0)
    expected = [1, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1, 0, 0, 0]
    close(call(classify, *patients(), new, 3), expected, 'the predictions')

@test_case(points=0, hidden=False)
def test_default_model(classify):
    """Few rows and a rare class, where the penalty and the size of the scores matter"""
    from checks import call, close
    from expect import along_a_line
    expected = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1]
    close(call(classify, *along_a_line(), 1), expected, 'the predictions')

@test_case(points=0, hidden=False)
def test_one_row(classify):
    """A single test row; nothing is modified"""
    import numpy as np
    from checks import close, unchanged
    from expect import patients
    X, y = patients()
    close(unchanged(classify, X_train=X, y_train=y, X_test=np.array([[0, 6, 0.005]]), k=2), [1], 'the predictions')

