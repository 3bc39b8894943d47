from otter.test_files import test_case

OK_FORMAT = False

name = "project"
points = None

@test_case(points=0, hidden=False)
def test_small(project):
    """Five points on two of three components"""
    import numpy as np
    from checks import call, close, warn_if_slow
    from expect import V3, noise
    Xc = np.array([[9, 18, -9], [0, -27, 9], [18, 0, 27], [-27, 9, -27], [0, 0, 0]], dtype=float)
    close(call(project, Xc, V3, 2), [[1, -1], [-4, 13], [26, 19], [-23, -31], [0, 0]], 'Z')
    warn_if_slow(project, lambda share: (noise(share, 1000, 784), np.eye(int(784 * share)), 10))

@test_case(points=0, hidden=False)
def test_new_rows(project):
    """New rows, whose own mean is not zero, on all of 3 components and of 256"""
    import numpy as np
    from checks import call, close
    from expect import V3
    Xc = np.array([[9, 0, 18], [27, 9, 0], [9, 36, -9]], dtype=float)
    close(call(project, Xc, V3, 3), [[17, 10, -4], [7, 20, 19], [9, -9, 36]], 'Z')
    row = np.arange(256.0)[None]
    close(call(project, row, np.eye(256)[::-1], 256), row[:, ::-1], 'Z')

@test_case(points=0, hidden=False)
def test_one_component(project):
    """k = 1 as a NumPy integer, with a V that is not square"""
    import numpy as np
    from checks import call, close
    from expect import V4
    close(call(project, np.array([[5, 10, 0, -5], [15, 0, 5, 20]], dtype=float), -V4, np.int64(1)), [[-1], [-21]], 'Z')

@test_case(points=0, hidden=False)
def test_one_row(project):
    """A single row of tiny numbers, with no digits lost"""
    import numpy as np
    from checks import call, close
    from expect import V4
    close(call(project, np.array([[15, 0, 5, 20]]) / 7000000000.0, V4, 2), np.array([[21, 2]]) / 7000000000.0, 'Z')

@test_case(points=0, hidden=False)
def test_unchanged(project):
    """The arguments are not modified"""
    import numpy as np
    from checks import array, unchanged
    from expect import V3
    for n in (2, 1):
        array(unchanged(project, Xc=np.array([[1.0, 2, 3], [4, 0, 1]])[:n], V=V3, k=2), (n, 2), 'Z')

