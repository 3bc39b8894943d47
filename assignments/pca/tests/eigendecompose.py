from otter.test_files import test_case

OK_FORMAT = False

name = "eigendecompose"
points = None

@test_case(points=0, hidden=False)
def test_small(eigendecompose):
    """Three different eigenvalues"""
    import numpy as np
    from checks import warn_if_slow
    from expect import V3, decomposes, matrix_with, noise
    decomposes(eigendecompose, matrix_with([7, 3, 0.5], V3), [7, 3, 0.5], V3)
    warn_if_slow(eigendecompose, lambda share: (np.corrcoef(noise(share, 784, 1000)),))

@test_case(points=0, hidden=False)
def test_diagonal(eigendecompose):
    """Diagonal matrices, whose eigenvalues are out of order, all equal or all zero"""
    import numpy as np
    from expect import decomposes
    decomposes(eigendecompose, np.diag([2.0, 9, 1, 4]), [9, 4, 2, 1], np.eye(4)[:, [1, 3, 0, 2]])
    decomposes(eigendecompose, np.eye(2), [1, 1], np.eye(2))
    decomposes(eigendecompose, np.zeros((2, 2)), [0, 0], np.eye(2))

@test_case(points=0, hidden=False)
def test_singular(eigendecompose):
    """A singular matrix"""
    from expect import decomposes, matrix_with, rotation
    eigenvalues = [6, 2, 0, 0, 0, 0, 0, 0]
    decomposes(eigendecompose, matrix_with(eigenvalues, rotation(8)), eigenvalues, rotation(8))

@test_case(points=0, hidden=False)
def test_repeated(eigendecompose):
    """Repeated eigenvalues"""
    from expect import decomposes, matrix_with, rotation
    eigenvalues = [5, 5, 5, 5, 3, 1, 1, 1]
    decomposes(eigendecompose, matrix_with(eigenvalues, rotation(8)), eigenvalues, rotation(8))

@test_case(points=0, hidden=False)
def test_digits(eigendecompose):
    """No digits are lost, in large numbers or in small ones"""
    import numpy as np
    from expect import decomposes, matrix_with, rotation
    for size in (1000000.0 / 7, 1e-12 / 7):
        eigenvalues = size * np.array([9, 4, 1, 0.001])
        decomposes(eigendecompose, matrix_with(eigenvalues, rotation(4)), eigenvalues, rotation(4))

@test_case(points=0, hidden=False)
def test_unchanged(eigendecompose):
    """S is not modified"""
    from checks import parts, unchanged
    from expect import V3, matrix_with
    parts(unchanged(eigendecompose, S=matrix_with([7, 3, 0.5], V3)), 'eigenvalues', 'V')

