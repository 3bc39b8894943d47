"""From what was downloaded to the notebook that gets graded. Everything read here is untrusted."""
