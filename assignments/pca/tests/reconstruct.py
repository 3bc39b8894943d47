from otter.test_files import test_case

OK_FORMAT = False

name = "reconstruct"
points = None

@test_case(points=0, hidden=False)
def test_small(reconstruct):
    """Four points from two of three components, not clipped"""
    import numpy as np
    from checks import call, close, warn_if_slow
    from expect import V3, noise
    Z, mean = (np.array([[90, -18], [-45, 9], [0, 27], [4.5, 0]]), np.array([2.5, 240, 10]))
    close(call(reconstruct, Z, V3, mean), [[-3.5, 288, 88], [5.5, 216, -29], [26.5, 228, 13], [3, 242, 14]], 'X')

    def sized(share):
        d = int(784 * share)
        return (noise(share, 1000, 320)[:, :10], np.eye(d), np.zeros(d))
    warn_if_slow(reconstruct, sized)

@test_case(points=0, hidden=False)
def test_all_components(reconstruct):
    """All of 3 components and of 256"""
    import numpy as np
    from checks import call, close
    from expect import V3
    Z, mean = (np.array([[9, 0, 18], [27, 9, -9], [0, -18, 4.5]]), np.array([2.5, 240, 10]))
    close(call(reconstruct, Z, V3, mean), [[11.5, 258, 10], [9.5, 241, 39], [-11.5, 251.5, 6]], 'X')
    row = np.arange(256.0)[None]
    close(call(reconstruct, row, np.eye(256)[::-1], np.ones(256)), row[:, ::-1] + 1, 'X')

@test_case(points=0, hidden=False)
def test_one_component(reconstruct):
    """One component, with a V that is not square"""
    import numpy as np
    from checks import call, close
    from expect import V4
    Z, mean = (np.array([[5.0], [-20]]), np.array([1, -2, 250, 0.5]))
    close(call(reconstruct, Z, V4, mean), [[2, 0, 252, 4.5], [-3, -10, 242, -15.5]], 'X')

@test_case(points=0, hidden=False)
def test_one_row(reconstruct):
    """One row of tiny numbers, alone and three times over, with no digits lost"""
    import numpy as np
    from checks import call, close
    from expect import V4
    for n in (1, 3):
        Z, mean = (np.array([[5, 10, -15]] * n) / 7000000000.0, np.array([1, -2, 250, 0.5]) / 7000000000.0)
        close(call(reconstruct, Z, V4, mean), np.array([[0, -14, 263, 6.5]] * n) / 7000000000.0, 'X')

@test_case(points=0, hidden=False)
def test_unchanged(reconstruct):
    """The arguments are not modified"""
    import numpy as np
    from checks import array, unchanged
    from expect import V3
    Z, mean = (np.array([[1.0, 2], [4, 0]]), np.array([1.0, 2, 3]))
    for n in (2, 1):
        array(unchanged(reconstruct, Z=Z[:n], V=V3, mean=mean), (n, 3), 'X')

