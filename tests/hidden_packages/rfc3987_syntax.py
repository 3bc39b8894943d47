"""JupyterLite brings this package in. Otter's own installation lacks it, and it doubles the time of `otter run`."""

raise ImportError
