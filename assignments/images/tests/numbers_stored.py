from otter.test_files import test_case

OK_FORMAT = False

name = "numbers_stored"
points = None

@test_case(points=0, hidden=False)
def test_small(numbers_stored):
    """1,000 pictures of 30 pixels with k = 7, and one picture of one pixel with k = 2"""
    from checks import call, close
    close(call(numbers_stored, 1000, 30, 7), 7240, 'the count')
    close(call(numbers_stored, 1, 1, 2), 5, 'the count')

