"""The part of the autograder zip that sets up and runs eigengrade in Gradescope's container."""

import importlib.metadata
from pathlib import Path

import eigengrade
from eigengrade.files import read_tree
from eigengrade.suite.packages import package_names

HERE = Path(__file__).parent
PINS = HERE / "pins.txt"
PYTHONS = ("3.11", "3.12", "3.13")
NOT_FOR_GRADING = ("release/", "audit/")


def container_files(packages: list[str], python: str) -> dict[str, bytes]:
    pins = {package_names([line])[0]: line for line in PINS.read_text().splitlines() if package_names([line])}
    for requirement in packages:
        name = next(iter(package_names([requirement])), requirement)
        if name != "otter-grader" and (len(requirement) > len(name) or name not in pins):
            pins[name] = requirement if len(requirement) > len(name) else _as_installed(name)
    code = read_tree(Path(eigengrade.__file__).parent)
    return {
        "setup.sh": (HERE / "setup.sh").read_text().replace("PYTHON=3.11", f"PYTHON={python}").encode(),
        "run_autograder": (HERE / "run_autograder").read_text().encode(),
        "requirements.txt": "".join(f"{line}\n" for line in pins.values()).encode(),
        **{f"lib/eigengrade/{name}": data for name, data in code.items() if not name.startswith(NOT_FOR_GRADING)},
    }


def _as_installed(name: str) -> str:
    try:
        return f"{name}=={importlib.metadata.version(name)}"
    except importlib.metadata.PackageNotFoundError:
        return name  # the build stops on this when it grades the solution
