"""Fair, confined and fast autograding for Otter notebooks."""

import sys

# It checks a kind of address that no notebook's schema has, and would add up to a second to importing Otter.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
