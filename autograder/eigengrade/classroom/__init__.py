"""Grading a whole class into a folder, or one student on Gradescope."""
