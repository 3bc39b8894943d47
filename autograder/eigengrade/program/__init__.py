"""Reading code without running it: its statements, what they depend on, and the scripts that run them."""
