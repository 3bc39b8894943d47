from otter.test_files import test_case

OK_FORMAT = False

name = "compression_ratio"
points = None

@test_case(points=0, hidden=False)
def test_small(compression_ratio):
    """Many pictures of 30 pixels with k = 7, and one picture that grows"""
    from checks import call, close
    close(call(compression_ratio, 60000, 30, 7), 7500 / 1751, 'the ratio')
    close(call(compression_ratio, 1, 4, 1), 4 / 9, 'the ratio')

