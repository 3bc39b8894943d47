from otter.test_files import test_case

OK_FORMAT = False

name = "smallest_k"
points = None

@test_case(points=0, hidden=False)
def test_thresholds(smallest_k):
    """Thresholds of 0.3, 0.6, 0.8, 0.9 and 0.99"""
    import numpy as np
    from checks import array, call, close
    ratios = np.array([0.5, 0.25, 0.125, 0.0625, 0.0625])
    ks = [array(call(smallest_k, ratios, threshold), (), 'k') for threshold in (0.3, 0.6, 0.8, 0.9, 0.99)]
    close(ks, [1, 2, 3, 4, 5], 'the five values of k')

@test_case(points=0, hidden=False)
def test_exact(smallest_k):
    """Thresholds of 0.5 and 0.75, reached exactly, and one that is just missed; nothing is modified"""
    import numpy as np
    from checks import array, close, unchanged
    ratios = np.array([0.5, 0.25, 0.25])
    ks = [array(unchanged(smallest_k, ratios=ratios, threshold=t), (), 'k') for t in (0.5, 0.75, 0.7500001)]
    close(ks, [1, 2, 3], 'the three values of k')

