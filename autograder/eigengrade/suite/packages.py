"""Comparing, before anyone is graded, the packages that an assignment wants with those on this machine."""

import importlib.metadata
import importlib.util
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from packaging.requirements import InvalidRequirement, Requirement

from eigengrade.errors import UserError
from eigengrade.program.cells import statements
from eigengrade.suite.manifest import Manifest

# Otter lists these for itself in every zip, whatever the assignment uses.
OTTERS_OWN = re.compile(
    r"(otter-grader|jupyter.*|notebook|nb.*|ipython|ipykernel|dill|jinja2|tornado|docker|pypdf2?|gspread|google.*|six"
    r"|setuptools|wheel|pip|tqdm|pytest|rpy2|playwright|pyppeteer)$"
)
CONDA_TOOLS = re.compile(r"(python|pip|pandoc|nodejs|git|make|otter-grader)\b(?!-)|jupyter|nb_conda|r-")
MODULES = {"scikit-learn": "sklearn", "scikit-image": "skimage", "pillow": "PIL", "pyyaml": "yaml"}


def modules_to_load(source: Path, manifest: Manifest, label: str) -> list[str]:
    """What students are likely to import, to be loaded once for everyone. Raises if one is sure to be missed."""
    paths = [path.relative_to(source) for path in source.glob("files/**/*")] + [*map(Path, manifest.solution_files)]
    own = {part for path in paths for part in path.with_suffix("").parts} | {"", "otter", "ipykernel", "google"}
    own |= {name for cell in manifest.solution for name in re.findall(r"%%writefile .*?(\w+)(?:\.py|/)", cell.source)}
    imports = {name for s in statements(manifest.solution) if s.kind == "import" for name in s.modules} - own
    listed = {MODULES.get(name, name.replace("-", "_")) for name in package_names(_requirements(source, manifest))}
    if missing := sorted(module for module in imports & listed if not importlib.util.find_spec(module)):
        raise UserError(
            f"{label} needs packages that are not installed here: {', '.join(missing)}. "
            "Install them beside eigengrade, then run this again."
        )
    return sorted(listed - own if manifest.is_plain else imports)


def package_warnings(source: Path, manifest: Manifest) -> list[str]:
    missing, others = [], []
    for line in _requirements(source, manifest):
        with suppress(InvalidRequirement):
            wanted = Requirement(line)
            try:
                version = importlib.metadata.version(wanted.name)
            except importlib.metadata.PackageNotFoundError:
                missing += [wanted.name] * (not wanted.marker or wanted.marker.evaluate())
            else:
                others += [f"{wanted}, not {version}"] * (not wanted.specifier.contains(version, prereleases=True))
    warnings = {
        "The assignment lists packages that are not installed here. Marks that this costs are held": missing,
        "The assignment asks for other versions than are installed here": others,
    }
    return [f"{text}: {'; '.join(dict.fromkeys(names))}." for text, names in warnings.items() if names]


def package_names(requirements: Iterable[str]) -> list[str]:
    """Lines that are options or addresses name no package."""
    matches = (re.match(r"[A-Za-z0-9][\w.-]*(?![\w.+:/-])", line.strip()) for line in requirements)
    return [re.sub(r"[_.]", "-", match[0].lower()) for match in matches if match]


def requirement_lines(lines: Iterable[str]) -> list[str]:
    return [stripped for line in lines if (stripped := re.sub(r"(^|\s)#.*", "", line).strip())]


def environment_packages(environment: Any) -> list[str]:
    """A conda environment's packages, as pip requirements."""
    listed = (environment or {}).get("dependencies") or []
    pip = [line for entry in listed if isinstance(entry, dict) for line in entry.get("pip") or []]
    return pip + [
        re.sub(r"(?<=\w)=([\d.]+)$", r"==\1.*", re.sub(r"^[\w-]+::|-base\b", "", entry))
        for entry in listed
        if isinstance(entry, str) and not CONDA_TOOLS.match(entry)
    ]


def _requirements(source: Path, manifest: Manifest) -> list[str]:
    """Otter lists them in environment.yml since version 5, and in requirements.txt before."""
    lines = list(manifest.packages)
    if manifest.is_plain and (source / "environment.yml").exists():
        lines += environment_packages(yaml.safe_load((source / "environment.yml").read_bytes()))
    if manifest.is_plain and (source / "requirements.txt").exists():
        lines += requirement_lines((source / "requirements.txt").read_text("utf-8-sig", "replace").splitlines())
    return [line for line in lines if not any(map(OTTERS_OWN.match, package_names([line])))]
