from otter.test_files import test_case

OK_FORMAT = False

name = "standardize"
points = None

@test_case(points=0, hidden=False)
def test_small(standardize):
    """Columns in very different units"""
    import numpy as np
    from checks import call, close
    X = np.array([[1, 700, 0.002], [3, 100, 0.004], [3, 100, 0.002], [3, 100, 0.004], [3, 100, 0.003]])
    root = 1.25 ** 0.5
    expected = [[-2, 2, -root], [0.5, -0.5, root], [0.5, -0.5, -root], [0.5, -0.5, root], [0.5, -0.5, 0]]
    close(call(standardize, X), expected)

@test_case(points=0, hidden=False)
def test_integers(standardize):
    """Two rows of integers or floats, which are not modified"""
    import numpy as np
    from checks import close, unchanged
    for dtype in (int, float):
        close(unchanged(standardize, X=np.array([[1, 8], [4, 3]], dtype=dtype)), [[-1, 1], [1, -1]])

