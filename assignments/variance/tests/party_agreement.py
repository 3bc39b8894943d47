from otter.test_files import test_case

OK_FORMAT = False

name = "party_agreement"
points = None

@test_case(points=0, hidden=False)
def test_both_signs(party_agreement):
    """The same scores with either sign, and a roster in another order"""
    import pandas as pd
    from checks import array, call, close
    scores = pd.Series([2.0, 0.4, -0.3, -1.5, -0.9, 0.1, 3.0], list('ABCDEFG'))
    parties = pd.Series(['Republican', 'Republican', 'Democrat', 'Democrat', 'Republican', 'Democrat', 'Democrat'], list('DEABFGC'))
    shares = [array(call(party_agreement, sign * scores, parties), (), 'the share') for sign in (1, -1)]
    close(shares, [5 / 7, 5 / 7], 'the two shares')

@test_case(points=0, hidden=False)
def test_roster(party_agreement):
    """A roster that lacks two members, lists a stranger and has a third party; nothing is modified"""
    import pandas as pd
    from checks import close, unchanged
    scores = pd.Series([1.0, 2, -1, -2, 0.5, -3, 4], list('ABCDEFG'))
    parties = pd.Series(['Democrat', 'Democrat', 'Republican', 'Republican-Liberal', 'Republican', 'Independent'], list('ABCDEZ'))
    close(unchanged(party_agreement, scores=scores, parties=parties), 3 / 5, 'the share')

@test_case(points=0, hidden=False)
def test_no_signal(party_agreement):
    """Scores that say nothing about party, in a House with a large majority"""
    import pandas as pd
    from checks import call, close
    parties = pd.Series(['Democrat'] * 4 + ['Republican'] * 2)
    close(call(party_agreement, pd.Series([1.0, -1, 1, -1, 1, -1]), parties), 0.5, 'the share')

