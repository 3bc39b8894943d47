from otter.test_files import test_case

OK_FORMAT = False

name = "round_trip"
points = None

@test_case(points=0, hidden=False)
def test_small(round_trip):
    """New rows of floats and of uint8, on one and on two components"""
    import numpy as np
    from checks import close, observe
    from sklearn.decomposition import PCA

    def rebuilt(round_trip, X, k, step):
        codec = PCA(2).fit(np.array([[9.5, 20, 3], [-8.5, 20, 3], [0.5, 22, 3], [0.5, 18, 3]]))
        return round_trip(codec, X, k, step)
    X = np.array([[7.6, 16.9, 5], [-4.4, 21.3, 0]])
    close(observe(rebuilt, round_trip, X, 2, 2), [[8.5, 16, 3], [-3.5, 22, 3]], 'the pictures')
    close(observe(rebuilt, round_trip, X, 1, 0.25), [[7.5, 20, 3], [-4.5, 20, 3]], 'the pictures')
    close(observe(rebuilt, round_trip, np.array([[255, 0, 9]], np.uint8), 2, 3), [[255.5, -1, 3]], 'the pictures')

