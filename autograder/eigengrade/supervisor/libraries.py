"""Which libraries a sandbox starts with, and where it may read others."""

import os
import re
import site
import sys
import sysconfig
from collections.abc import Set
from pathlib import Path

from eigengrade.program.program import is_installed
from eigengrade.program.scripts import Script

# A sandbox starts with the first tier that holds what its notebook imports, and with all earlier ones. The lists
# are fixed, so that what one student imports never changes what the next one finds.
TIERS = (
    ("numpy",),  # which the sandbox's own code needs
    ("IPython",),
    ("pandas", "scipy.linalg", "eigengrade.boundary.tables"),
    ("matplotlib.pyplot", "matplotlib.backends.backend_agg"),
    ("scipy.stats", "scipy.spatial"),
    ("sklearn.decomposition", "sklearn.linear_model", "sklearn.pipeline", "sklearn.neighbors"),
    (),  # the assignment's other packages
)
NUMPY, IPYTHON, PANDAS, MATPLOTLIB, SCIPY, SKLEARN, EVERYTHING = range(len(TIERS))
_DRAWS = re.compile(r"\.(plot|hist|boxplot)\b")  # pandas loads Matplotlib for these
_LOADERS = ("pickle", "importlib", "runpy")  # of any library
_NAMED = re.compile("|".join(("pandas", "matplotlib", "pylab", "scipy", "sklearn", *_LOADERS)))
_SMALL = {*sys.stdlib_module_names, "numpy", "IPython", "otter", "google", "checks", "reference"} - {*_LOADERS}
_FOR_WHOLE_RUNS = {IPYTHON: _SMALL, MATPLOTLIB: _SMALL | {"pandas", "matplotlib", "pylab", "mpl_toolkits"}}


def tier_for(script: Script, assignment: Set[str]) -> int:
    """`assignment` holds what its tests and its solution import."""
    return _for_whole_run(script, assignment) if script.whole else _for_short_run(script)


def _for_whole_run(script: Script, assignment: Set[str]) -> int:
    """Its failures are final, so no library that it so much as names is left for it to load within its own limits."""
    packages = {module.partition(".")[0] for module in script.imports} | assignment
    packages.update(name for step in script.steps for name in _NAMED.findall(step.source))
    return next((tier for tier, held in _FOR_WHOLE_RUNS.items() if packages <= held), EVERYTHING)


def _for_short_run(script: Script) -> int:
    def tier(module: str) -> int:
        package = module.partition(".")[0]
        if package in sys.stdlib_module_names or package in ("numpy", "otter") or not is_installed(package):
            return NUMPY
        if package == "pandas" or module == "scipy" or module.startswith("scipy.linalg"):
            return PANDAS
        return {"matplotlib": MATPLOTLIB, "scipy": SCIPY, "sklearn": SKLEARN}.get(package, EVERYTHING)

    needed = max(map(tier, script.imports), default=NUMPY)
    draws = needed == PANDAS and any(_DRAWS.search(step.source) for step in script.steps)
    return MATPLOTLIB if draws else needed


def library_folders() -> list[str]:
    """The standard library and installed packages. Not the rest of `sys.path`, which may hold a course."""
    standard = [sysconfig.get_path("stdlib"), os.path.join(sys.base_prefix, "lib")]
    return [*standard, *(path for path in sys.path if path.endswith(("site-packages", "dist-packages")))]


def library_data() -> list[str]:
    """What packages install beside their code, such as Jupyter's widgets. Our own is the course, with its solutions."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), Path(site.getuserbase())}
    # A user's share/ is their desktop's too, with keyrings and the wastebasket in it.
    found = [path for prefix in prefixes - {Path(site.getuserbase())} for path in prefix.glob("share/*")]
    found += [prefix / name for prefix in prefixes for name in ("etc/jupyter", "share/jupyter/nbextensions", "lib")]
    return [str(path) for path in found if path.name != "eigengrade"]
