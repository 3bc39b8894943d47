"""The judge's hands, and as trusted as it is: they start sandboxes, run notebooks in them and enforce the limits."""
