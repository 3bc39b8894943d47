"""Testing an assignment's tests, and generating a class to try them on."""
