from otter.test_files import test_case

OK_FORMAT = False

name = "remedy"
points = None

@test_case(points=0, hidden=False)
def test_letter(remedy):
    """It is one of the letters; whether it is right is checked after you hand in"""
    assert str(remedy).strip('() ').lower() in ('a', 'b', 'c', 'd'), 'Answer with one letter, in quotes.'

