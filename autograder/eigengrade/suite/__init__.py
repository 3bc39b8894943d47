"""An autograder zip, loaded: its tests, its settings, and what it says about the assignment."""
