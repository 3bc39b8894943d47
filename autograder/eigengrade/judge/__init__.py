"""The trusted side. It holds the tests and the reference, and never runs or unpickles a student's code."""
