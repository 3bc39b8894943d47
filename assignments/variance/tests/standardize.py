from otter.test_files import test_case

OK_FORMAT = False

name = "standardize"
points = None

@test_case(points=0, hidden=False)
def test_small(standardize):
    """Columns in very different units, one of them far from zero"""
    import numpy as np
    from checks import call, close
    X = np.array([[1, 700, 2], [3, 100, 4], [3, 100, 2], [3, 100, 4], [3, 100, 3]]) * [0.3, 1, 1e-09] + [100000.0, 0, 0]
    root = 1.25 ** 0.5
    expected = [[-2, 2, -root], [0.5, -0.5, root], [0.5, -0.5, -root], [0.5, -0.5, root], [0.5, -0.5, 0]]
    close(call(standardize, X), expected, tolerance=1e-08)

@test_case(points=0, hidden=False)
def test_integers(standardize):
    """Three rows of integers or floats, which are not modified"""
    import numpy as np
    from checks import close, unchanged
    for dtype in (int, float):
        close(unchanged(standardize, X=np.array([[1], [4], [7]], dtype=dtype)), [[-1.5 ** 0.5], [0], [1.5 ** 0.5]])

