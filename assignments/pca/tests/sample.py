from otter.test_files import test_case

OK_FORMAT = False

name = "sample"
points = None

@test_case(points=0, hidden=False)
def test_two_clusters(sample):
    """Scores in two clusters, correlated and not centered, give one Gaussian"""
    import numpy as np
    from checks import seeded, warn_if_slow
    from expect import V4, draws, noise
    Z = np.repeat([[-9, -8], [-8, -3], [-10, -5], [-7, -6], [14, 2], [16, 7], [13, 4], [15, 1]], 125, axis=0).astype(float)
    draws(sample, (Z, V4, np.array([1, -2, 250, 0.5]), 20000, seeded()), [3, -1], [[133.5, 52.375], [52.375, 24.5]])

    def sized(share):
        d = int(784 * share)
        return (noise(1, 100, 10), np.eye(d), np.zeros(d), int(400 * share), seeded())
    warn_if_slow(sample, sized)
    warn_if_slow(sample, lambda share: (Z, V4, np.zeros(4), int(27000 * share), seeded()))

@test_case(points=0, hidden=False)
def test_few_rows(sample):
    """Five rows of small scores on all three components"""
    import numpy as np
    from checks import seeded
    from expect import V3, draws
    Z = np.array([[1, 0, 2], [4, 1, -1], [-2, 3, 0], [0, -1, 5], [7, 2, 4]]) / 10000.0
    spread = np.array([[10, 0.4, 1.2], [0.4, 2, -1.6], [1.2, -1.6, 5.2]]) / 100000000.0
    draws(sample, (Z, V3, np.array([5, -1, 2]) / 10000.0, 4000, seeded()), np.array([2, 1, 2]) / 10000.0, spread)

@test_case(points=0, hidden=False)
def test_one_draw(sample):
    """A single draw"""
    import numpy as np
    from checks import array, call, seeded
    from expect import V4
    array(call(sample, np.array([[1.0, 0], [0, 2], [3, 3]]), V4, np.zeros(4), 1, seeded()), (1, 4), 'X')

@test_case(points=0, hidden=False)
def test_generator(sample):
    """All randomness comes from rng"""
    import numpy as np
    from checks import only_given_generator
    from expect import V4
    only_given_generator(lambda rng: sample(np.array([[1.0, 0], [0, 2], [3, 3]]), V4.copy(), np.zeros(4), 5, rng), (5, 4))

@test_case(points=0, hidden=False)
def test_unchanged(sample):
    """The arrays are not modified"""
    import numpy as np
    from checks import array, seeded, unchanged
    from expect import V4
    Z = np.array([[1.0, 0], [0, 2], [3, 3]])
    array(unchanged(sample, Z=Z, V=V4, mean=np.ones(4), n_samples=5, rng=seeded()), (5, 4), 'X')

