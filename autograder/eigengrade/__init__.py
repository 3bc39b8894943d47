"""Fair, confined and fast autograding for Otter notebooks."""
