"""Reading code without running it: statements, what they depend on, and which of them grading needs."""
