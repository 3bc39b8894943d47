from otter.test_files import test_case

OK_FORMAT = False

name = "class_gaussians"
points = None

@test_case(points=0, hidden=False)
def test_small(class_gaussians):
    """Three classes, labelled 2, 4 and 7"""
    import numpy as np
    from expect import fits_classes
    Z, labels = (np.array([[1, 2], [10, 0], [3, 6], [14, -2], [2, 1], [12, 8], [0, 0], [4, -4]], dtype=float), np.array([7, 2, 7, 2, 7, 2, 4, 4]))
    expected = {2: ([12, 2], [[4, -2], [-2, 28]]), 4: ([2, -2], [[8, -8], [-8, 8]]), 7: ([2, 3], [[1, 2], [2, 7]])}
    fits_classes(class_gaussians, Z, labels, expected)

@test_case(points=0, hidden=False)
def test_one_class(class_gaussians):
    """One class, labelled -1, with two rows that lie far from zero; nothing is modified"""
    import numpy as np
    from checks import unchanged
    from expect import fits_classes
    Z, labels = (np.array([[1.0, 0, 5], [3, 4, 5]]) + 100000.0 / 3, np.array([-1, -1]))
    fits_classes(class_gaussians, Z, labels, {-1: (np.array([2, 2, 5]) + 100000.0 / 3, [[2, 4, 0], [4, 8, 0], [0, 0, 0]])})
    unchanged(class_gaussians, Z=Z, labels=labels)

