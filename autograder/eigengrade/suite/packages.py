"""Finding, before anyone is graded, a package that the assignment needs and this machine lacks."""

import importlib.metadata
import importlib.util
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from eigengrade.errors import UserError
from eigengrade.program.cells import statements
from eigengrade.suite.manifest import Manifest

# Listed or imported, but not needed for grading: Otter, editors, and Colab's set-up.
SUPPLIED = {"otter-grader", "jupyter", "jupyterlab", "notebook", "google"}
CONDA_TOOLS = re.compile(
    r"(python|pip|pandoc|nodejs|git|make|otter-grader)\b(?!-)|jupyter|nb_conda|r-"
)  # not libraries


def require_packages(source: Path, manifest: Manifest, label: str) -> list[str]:
    """Returns the modules that students are likely to import, which are worth loading once for everyone."""
    names = [name for name in package_names(manifest.packages or _otter_requirements(source)) if name not in SUPPLIED]
    paths = [path.relative_to(source) for path in source.glob("files/**/*")] + [*map(Path, manifest.solution_files)]
    own = {part for path in paths for part in path.with_suffix("").parts}
    own |= {name for cell in manifest.solution for name in re.findall(r"%%writefile .*?(\w+)(?:\.py|/)", cell.source)}
    imports = [statement for statement in statements(manifest.solution) if statement.kind == "import"]
    modules = {module for statement in imports for module in statement.modules} - own - SUPPLIED - {"", "otter"}
    missing = [name for name in names if not _installed(name)]
    missing += sorted(module for module in modules - set(missing) if not importlib.util.find_spec(module))
    if missing:
        raise UserError(
            f"{label} needs packages that are not installed here: {', '.join(missing)}. "
            "Install them beside eigengrade, then run this again."
        )
    return sorted((modules or {name.replace("-", "_") for name in names}) - own - {"ipykernel"})


def package_names(requirements: Iterable[str]) -> list[str]:
    """Lines that are options or addresses name no package."""
    matches = (re.match(r"[A-Za-z0-9][\w.-]*(?![\w.+:/-])", line.strip()) for line in requirements)
    return [re.sub(r"[_.]", "-", match[0].lower()) for match in matches if match]


def _otter_requirements(source: Path) -> list[str]:
    path = source / "environment.yml"
    return environment_packages(yaml.safe_load(path.read_bytes())) if path.exists() else []


def environment_packages(environment: Any) -> list[str]:
    """A conda environment's packages, as pip requirements."""
    listed = environment.get("dependencies", [])
    pip = [line for entry in listed if isinstance(entry, dict) for line in entry.get("pip", [])]
    return pip + [
        re.sub(r"(?<=\w)=([\d.]+)$", r"==\1.*", re.sub(r"^[\w-]+::|-base\b", "", entry))
        for entry in listed
        if isinstance(entry, str) and not CONDA_TOOLS.match(entry)
    ]


def _installed(name: str) -> bool:
    try:
        return bool(importlib.metadata.distribution(name))
    except importlib.metadata.PackageNotFoundError:
        return False
