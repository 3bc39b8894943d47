from otter.test_files import test_case

OK_FORMAT = False

name = "center"
points = None

@test_case(points=0, hidden=False)
def test_floats(center):
    """A small table of floats"""
    import numpy as np
    from checks import warn_if_slow
    from expect import centers, noise
    X = np.array([[1.5, 10, -2], [3, 31, 0.5], [8, 20, 4], [4.5, 0, 1.5], [-2, 9, 16]])
    Xc = [[-1.5, -4, -6], [0, 17, -3.5], [5, 6, 0], [1.5, -14, -2.5], [-5, -5, 12]]
    centers(center, X, Xc, [3, 14, 4])
    warn_if_slow(center, lambda share: (noise(share, 1000, 784),))

@test_case(points=0, hidden=False)
def test_shapes(center):
    """A square table, and one with only two rows"""
    import numpy as np
    from expect import centers
    X = np.array([[1, 2, 9], [4, 11, 3], [10, 5, -3]], dtype=float)
    centers(center, X, [[-4, -4, 6], [-1, 5, 0], [5, -1, -6]], [5, 6, 3])
    centers(center, np.array([[1.0, 7, 0], [2, 7, -4]]), [[-0.5, 0, 2], [0.5, 0, -2]], [1.5, 7, -2])

@test_case(points=0, hidden=False)
def test_pixels(center):
    """Pixels of type uint8, in four rows and in a thousand"""
    import numpy as np
    from expect import centers
    X = np.array([[255, 0, 200], [254, 3, 201], [250, 0, 7], [0, 2, 100]], dtype=np.uint8)
    Xc = [[65.25, -1.25, 73], [64.25, 1.75, 74], [60.25, -1.25, -120], [-189.75, 0.75, -27]]
    for copies in (1, 250):
        centers(center, np.repeat(X, copies, axis=0), np.repeat(Xc, copies, axis=0), [189.75, 1.25, 127])

@test_case(points=0, hidden=False)
def test_votes(center):
    """Votes as integers, booleans and float32"""
    import numpy as np
    from expect import centers
    for dtype in (int, bool, np.float32):
        X = np.array([[1, 1], [0, 1], [1, 1], [1, 1]], dtype=dtype)
        centers(center, X, [[0.25, 0], [-0.75, 0], [0.25, 0], [0.25, 0]], [0.75, 1])

@test_case(points=0, hidden=False)
def test_digits(center):
    """No digits are lost, in large numbers or in small ones"""
    import numpy as np
    from expect import centers
    for size in (1000000.0 / 7, 1e-12 / 7):
        X = size * np.array([[1, 2], [2, 6], [6, 1]])
        centers(center, X, size * np.array([[-2, -1], [-1, 3], [3, -2]]), [3 * size, 3 * size])

@test_case(points=0, hidden=False)
def test_unchanged(center):
    """X is not modified"""
    import numpy as np
    from checks import parts, unchanged
    parts(unchanged(center, X=np.array([[1.0, 2], [3, 8], [5, 2]])), 'Xc', 'mean')

