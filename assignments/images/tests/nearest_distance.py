from otter.test_files import test_case

OK_FORMAT = False

name = "nearest_distance"
points = None

@test_case(points=0, hidden=False)
def test_small(nearest_distance):
    """Three queries and four references, which are not modified"""
    import numpy as np
    from checks import unchanged
    from expect import distances_are
    queries, references = (np.array([[0.0, 0], [10, 1], [-8, 20]]), np.array([[3.0, 4], [10, -1], [-3, 8], [0, 6]]))
    distances_are(unchanged(nearest_distance, queries=queries, references=references), [5, 2, 13], references)

@test_case(points=0, hidden=False)
def test_exact_matches(nearest_distance):
    """Queries that equal a reference, and a single query with a single reference"""
    import numpy as np
    from checks import call
    from expect import distances_are
    references = 1000 * np.sin(np.arange(1200.0).reshape(60, 20) ** 2)
    distances_are(call(nearest_distance, references[:45], references), np.zeros(45), references)
    distances_are(call(nearest_distance, np.array([[10000.0, 20000.0, 20000.0]]), np.array([[30000.0, 50000.0, 80000.0]])), [70000.0], np.array([80000.0]))

@test_case(points=0, hidden=False)
def test_memory(nearest_distance):
    """1,000 queries and 8,000 references within 32 MB"""
    import numpy as np
    from checks import call, within_memory
    from expect import distances_are
    references = np.zeros((8000, 20))
    references[:, 0] = np.arange(8000) / 100
    queries = references[::8] + 3 * np.eye(20)[7]
    call(nearest_distance, queries[:2], references[:2])
    distances_are(within_memory(32, nearest_distance, queries, references), np.full(1000, 3), references)

