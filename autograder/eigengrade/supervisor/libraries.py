"""Which libraries a sandbox starts with, and where it may read others."""

import os
import sys
import sysconfig
from collections.abc import Iterable

# A sandbox starts with the first tier that holds what its notebook imports, and with all earlier ones. The lists
# are fixed, so that what one student imports never changes what the next one finds.
TIERS = (
    (),  # NumPy, which the sandbox's own code needs, and its stand-in for Otter
    ("pandas", "scipy.linalg", "eigengrade.boundary.tables"),
    ("scipy.stats", "scipy.spatial"),
    ("sklearn.decomposition", "sklearn.linear_model", "sklearn.pipeline", "sklearn.neighbors"),
    ("matplotlib.pyplot", "matplotlib.backends.backend_agg", "IPython"),  # and the assignment's other packages
)
NUMPY, PANDAS, SCIPY, SKLEARN, EVERYTHING = range(len(TIERS))


def tier_for(modules: Iterable[str], may_draw: bool) -> int:
    def tier(module: str) -> int:
        package = module.partition(".")[0]
        if package in sys.stdlib_module_names or package in ("numpy", "otter"):
            return NUMPY
        if package == "pandas" or module == "scipy" or module.startswith("scipy.linalg"):
            return PANDAS
        return {"scipy": SCIPY, "sklearn": SKLEARN}.get(package, EVERYTHING)

    needed = max(map(tier, modules), default=NUMPY)
    return EVERYTHING if may_draw and needed != NUMPY else needed  # pandas and scikit-learn load Matplotlib to draw


def library_folders() -> list[str]:
    """The standard library and installed packages. Not the rest of `sys.path`, which may hold a course."""
    standard = [sysconfig.get_path("stdlib"), os.path.join(sys.base_prefix, "lib")]
    return [*standard, *(path for path in sys.path if path.endswith(("site-packages", "dist-packages")))]
