"""The untrusted side, where student code runs. It starts from a process that never held a test or the solution."""
