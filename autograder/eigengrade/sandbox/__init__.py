"""The untrusted side. Student code runs here, and nothing here has seen a hidden test or a reference."""
