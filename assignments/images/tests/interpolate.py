from otter.test_files import test_case

OK_FORMAT = False

name = "interpolate"
points = None

@test_case(points=0, hidden=False)
def test_small(interpolate):
    """Four points in two dimensions; nothing is modified"""
    import numpy as np
    from checks import close, unchanged
    path = unchanged(interpolate, z_start=np.array([1.0, 9]), z_end=np.array([4.0, -1]), steps=4)
    close(path, [[1, 9], [2, 17 / 3], [3, 7 / 3], [4, -1]], 'the points')

@test_case(points=0, hidden=False)
def test_ends(interpolate):
    """Only the two ends, equal ends, and many steps, in one dimension"""
    import numpy as np
    from checks import call, close
    close(call(interpolate, np.array([2.0]), np.array([5.0]), 2), [[2], [5]], 'the points')
    close(call(interpolate, np.array([2.0]), np.array([2.0]), 3), [[2], [2], [2]], 'the points')
    for steps in (7, 10, 20, 50):
        close(call(interpolate, np.array([1.0]), np.array([float(steps)]), steps), np.arange(1, steps + 1)[:, None])

