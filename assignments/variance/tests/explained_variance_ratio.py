from otter.test_files import test_case

OK_FORMAT = False

name = "explained_variance_ratio"
points = None

@test_case(points=0, hidden=False)
def test_small(explained_variance_ratio):
    """Four components, one of them without variance"""
    import numpy as np
    from checks import call, close
    close(call(explained_variance_ratio, np.array([9.0, 4, 1, 0])), [9 / 14, 4 / 14, 1 / 14, 0], 'the shares')

@test_case(points=0, hidden=False)
def test_single(explained_variance_ratio):
    """One tiny component, and the argument is not modified"""
    import numpy as np
    from checks import close, unchanged
    close(unchanged(explained_variance_ratio, variances=np.array([3e-06])), [1], 'the shares')

