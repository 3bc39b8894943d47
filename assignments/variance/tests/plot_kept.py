from otter.test_files import test_case

OK_FORMAT = False

name = "plot_kept"
points = None

@test_case(points=0, hidden=False)
def test_small(plot_kept):
    """Four components, the last with no variance"""
    import numpy as np
    from checks import same_plot, unchanged
    ax = unchanged(plot_kept, variances=np.array([10.0, 6, 4, 0]))
    same_plot(ax, [(1, 0.5), (2, 0.8), (3, 1), (4, 1)], xlabel=True, ylabel=True)

