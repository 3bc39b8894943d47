"""The part of the autograder zip that sets up and runs eigengrade in Gradescope's container."""

import importlib.metadata
from contextlib import suppress
from pathlib import Path

import eigengrade
from eigengrade.files import read_tree
from eigengrade.suite.packages import package_names

HERE = Path(__file__).parent
PINS = HERE / "pins.txt"
NOT_FOR_GRADING = ("release/", "audit/", "review/")


def container_files(packages: list[str]) -> dict[str, bytes]:
    pins = _pins(packages)
    code = read_tree(Path(eigengrade.__file__).parent)
    return {
        "setup.sh": (HERE / "setup.sh").read_text().encode(),
        "run_autograder": (HERE / "run_autograder").read_text().encode(),
        "requirements.txt": "".join(f"{line}\n" for line in pins.values()).encode(),
        **{f"lib/eigengrade/{name}": data for name, data in code.items() if not name.startswith(NOT_FOR_GRADING)},
    }


def installed_packages(packages: list[str]) -> list[str]:
    """All that the container has besides the standard library."""
    needed = (name for package in package_names(packages) for name in _requirements_of(package, set()))
    return sorted({*package_names(_pins(packages)), *needed})


def _requirements_of(name: str, seen: set[str]) -> set[str]:
    if name not in seen and name not in _pins([]):
        seen.add(name)
        with suppress(importlib.metadata.PackageNotFoundError):
            for needed in package_names(
                line for line in importlib.metadata.requires(name) or () if "extra" not in line
            ):
                _requirements_of(needed, seen)
    return seen


def _pins(packages: list[str]) -> dict[str, str]:
    pins = {package_names([line])[0]: line for line in PINS.read_text().splitlines() if package_names([line])}
    for requirement in packages:
        name = next(iter(package_names([requirement])), requirement)
        if name != "otter-grader" and (len(requirement) > len(name) or name not in pins):
            pins[name] = requirement if len(requirement) > len(name) else _as_installed(name)
    return pins


def _as_installed(name: str) -> str:
    try:
        return f"{name}=={importlib.metadata.version(name).partition('+')[0]}"  # no index has a local build
    except importlib.metadata.PackageNotFoundError:
        return name
