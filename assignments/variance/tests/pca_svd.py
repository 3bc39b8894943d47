from otter.test_files import test_case

OK_FORMAT = False

name = "pca_svd"
points = None

@test_case(points=0, hidden=False)
def test_small(pca_svd):
    """Four points, and two of three components"""
    import numpy as np
    from expect import finds_components
    X = np.array([[28, 8, 62], [-12, 10, 66], [14, -30, 22], [-10, 0, 10]], dtype=float)
    finds_components(pca_svd, X, [729, 324], np.array([[1, 8], [4, -4], [8, 1]]) / 9)

@test_case(points=0, hidden=False)
def test_wide(pca_svd):
    """Two tiny points in four dimensions, which are not modified"""
    import numpy as np
    from checks import unchanged
    from expect import finds_components
    X = np.array([[1.0, 2, 2, 4], [3, 6, 6, 12]]) / 10000000000.0
    finds_components(pca_svd, X, [2.5e-19], np.array([[1], [2], [2], [4]]) / 5)
    unchanged(pca_svd, X=X, k=1)

@test_case(points=0, hidden=False)
def test_tiny_variance(pca_svd):
    """A variance that is 1e-16 times the first, in a tall table and in a wide one"""
    import numpy as np
    from expect import finds_components
    V = np.array([[3, 4], [4, -3]]) / 5
    X = np.array([[1, 1e-08], [1, -1e-08], [-1, 1e-08], [-1, -1e-08]]) @ V
    finds_components(pca_svd, X, [1, 1e-16], V)
    finds_components(pca_svd, np.pad(X, ((0, 0), (0, 4))), [1, 1e-16], np.pad(V, ((0, 4), (0, 0))))

