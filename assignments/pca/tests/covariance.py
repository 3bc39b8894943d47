from otter.test_files import test_case

OK_FORMAT = False

name = "covariance"
points = None

@test_case(points=0, hidden=False)
def test_small(covariance):
    """Eight points in three dimensions"""
    import numpy as np
    from checks import call, close, warn_if_slow
    from expect import noise
    Xc = np.array([[-2, 1, 3], [0, -4, 1], [5, 2, -2], [-1, 0, -3], [-2, 1, 1], [0, 0, 0], [1, 3, 2], [-1, -3, -2]], dtype=float)
    close(call(covariance, Xc), [[4.5, 1.5, -1.375], [1.5, 5, 1], [-1.375, 1, 4]], 'S')
    warn_if_slow(covariance, lambda share: (noise(share, 1000, 784),))

@test_case(points=0, hidden=False)
def test_many_rows(covariance):
    """A thousand points in 102 dimensions"""
    import numpy as np
    from checks import call, close
    Xc = np.tile(np.repeat([[-2, 1, 3], [0, -4, 1], [5, 2, -2], [-1, 0, -3], [-2, 1, 1], [0, 0, 0], [1, 3, 2], [-1, -3, -2]], 125, axis=0), 34) / 7
    close(call(covariance, Xc), np.tile([[4.5, 1.5, -1.375], [1.5, 5, 1], [-1.375, 1, 4]], (34, 34)) / 49, 'S')

@test_case(points=0, hidden=False)
def test_square(covariance):
    """As many points as dimensions"""
    import numpy as np
    from checks import call, close
    Xc = np.array([[3, -6, 0], [-6, 3, 9], [3, 3, -9]], dtype=float)
    close(call(covariance, Xc), [[18, -9, -27], [-9, 18, 0], [-27, 0, 54]], 'S')

@test_case(points=0, hidden=False)
def test_wide(covariance):
    """Two points in four dimensions, one of them constant"""
    import numpy as np
    from checks import call, close
    Xc = np.array([[1, -2, 0, 3], [-1, 2, 0, -3]], dtype=float)
    close(call(covariance, Xc), [[1, -2, 0, 3], [-2, 4, 0, -6], [0, 0, 0, 0], [3, -6, 0, 9]], 'S')

@test_case(points=0, hidden=False)
def test_digits(covariance):
    """No digits are lost, in large numbers or in small ones"""
    import numpy as np
    from checks import call, close
    for size in (1000000.0 / 7, 1e-12 / 7):
        close(call(covariance, size * np.array([[1, 3], [-1, -3]])), size ** 2 * np.array([[1, 3], [3, 9]]), 'S')

@test_case(points=0, hidden=False)
def test_unchanged(covariance):
    """Xc is not modified"""
    import numpy as np
    from checks import array, unchanged
    array(unchanged(covariance, Xc=np.array([[1.0, -2], [3, 0], [-4, 2]])), (2, 2), 'S')

