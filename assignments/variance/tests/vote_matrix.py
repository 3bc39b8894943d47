from otter.test_files import test_case

OK_FORMAT = False

name = "vote_matrix"
points = None

@test_case(points=0, hidden=False)
def test_small(vote_matrix):
    """Three members on two roll calls, out of order"""
    import pandas as pd
    from checks import call, same_table
    from expect import ballots
    votes = ballots(('C', 10, 'Yes'), ('A', 10, 'No'), ('B', 10, 'Present'), ('C', 9, 'Not Voting'), ('A', 9, 'Yes'), ('B', 9, 'Yes'))
    same_table(call(vote_matrix, votes), pd.DataFrame([[1, 0], [1, 0], [0, 1]], ['A', 'B', 'C'], [9, 10]))

@test_case(points=0, hidden=False)
def test_missing_rows(vote_matrix):
    """Missing rows, a member who never said Yes, and a bill that nobody did"""
    import pandas as pd
    from checks import call, same_table
    from expect import ballots
    votes = ballots(('A', 'farms', 'Yes'), ('B', 'farms', 'No'), ('C', 'arms', 'Yes'), ('A', 'tax', 'yes'))
    expected = pd.DataFrame([[0, 1, 0], [0, 0, 0], [1, 0, 0]], ['A', 'B', 'C'], ['arms', 'farms', 'tax'])
    same_table(call(vote_matrix, votes), expected)

@test_case(points=0, hidden=False)
def test_unchanged(vote_matrix):
    """The table is not modified"""
    from checks import array, unchanged
    from expect import ballots
    array(unchanged(vote_matrix, votes=ballots(('B', 1, 'Yes'), ('A', 1, 'No'))), (2, 1), 'the table')

