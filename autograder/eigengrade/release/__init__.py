"""From an instructor's master notebook to the handout and the autograder zip."""
