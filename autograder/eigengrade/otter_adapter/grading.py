"""Otter's own test loading, settings and scoring, without the seconds that `import otter` takes."""

import copy
import functools
import importlib
import importlib.util
import math
import runpy
import sys
import typing
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from eigengrade.errors import UserError, did_you_mean

PDF_SETTINGS = (
    "pdf",
    "pdf_via_html",
    "filtering",
    "pagebreaks",
    "warn_missing_pdf",
    "submit_blank_pdf_on_export_failure",
    "solutions_pdf",
    "template_pdf",
)
UPLOAD_SETTINGS = ("token", "course_id", "assignment_id", "use_submission_pdf")
CONTAINER_SETTINGS = ("autograder_dir", "miniconda_path", "log_level", "channel_priority_strict")
UNSUPPORTED = {
    "plugins": "plugins, which may change scores",
    "grade_from_log": "grading from .OTTER_LOG, which would unpickle a student's file",
    "debug": "stopping at a notebook's first error",
}
HARMLESS_PLUGINS = ("RateLimiting", "GmailNotifications")  # of Otter's own; they act only on Gradescope


@functools.cache
def _test_files() -> ModuleType:
    """Import the one subpackage. Otter's own `__init__` would also load pandas, nbconvert and Docker's client."""
    if "otter" in sys.modules:
        return importlib.import_module("otter.test_files")
    spec: Any = importlib.util.find_spec("otter")
    package = sys.modules["otter"] = importlib.util.module_from_spec(spec)

    def load_the_rest(name: str) -> Any:
        if name not in ("Notebook", "logs"):
            raise AttributeError(name)
        spec.loader.exec_module(package)
        return vars(package)[name]

    vars(package)["__getattr__"] = load_the_rest
    return importlib.import_module("otter.test_files")


@functools.cache
def _config_class() -> Any:
    path = Path(_test_files().__path__[0]).parent / "run/run_autograder/autograder_config.py"
    return runpy.run_path(str(path))["AutograderConfig"]


def load_test_file(path: Path) -> Any:
    """Before version 4, files did not say which format they have, as there was only one."""
    if b"OK_FORMAT" not in path.read_bytes():
        return _test_files().OKTestFile.from_file(str(path))
    return _test_files().create_test_file(str(path), None)


def load_config(settings: Any, where: str) -> Any:
    """Refuses by name what is misspelt, mistyped or unsupported."""
    if not isinstance(settings, dict):
        raise UserError(f'{where} should hold settings in braces, such as {{"show_hidden": true}}.')
    types = typing.get_type_hints(_config_class())
    for key, value in settings.items():
        if key not in types:
            raise UserError(f"{where}: {key} is not one of Otter's settings.{did_you_mean(key, types)}")
        if key in UNSUPPORTED and settings_with_effect(settings).get(key):
            raise UserError(f"{where}: eigengrade does not support {UNSUPPORTED[key]}. Remove the setting {key}.")
        if key == "lang" and value != "python":
            raise UserError(f"{where}: eigengrade grades Python, not R. The setting lang is {value!r}.")
        if isinstance(value, float) and not math.isfinite(value):
            raise UserError(f"{where}: the setting {key} cannot be {value}.")
        try:
            msgspec.convert(value, Any if key in UPLOAD_SETTINGS else types[key])
        except msgspec.ValidationError as error:
            raise UserError(f"{where}: the setting {key} cannot be {value!r}. {error}.") from None
    return _config_class()(settings)


def settings_with_effect(settings: dict[str, Any]) -> dict[str, Any]:
    """Otter ignores settings that it does not know, such as those of its earlier versions."""
    known = _config_class().__annotations__.keys() - {*PDF_SETTINGS, *UPLOAD_SETTINGS, *CONTAINER_SETTINGS}
    kept = {key: value for key, value in settings.items() if key in known and value is not None}
    plugins = [
        p for p in kept.pop("plugins", []) if not any(f"otter.plugins.builtin.{h}" in str(p) for h in HARMLESS_PLUGINS)
    ]
    return kept | ({"plugins": plugins} if plugins else {})


def about_ignored(settings: dict[str, Any]) -> list[str]:
    ignored = [key for key, value in settings.items() if value and key not in settings_with_effect(settings)]
    kinds = {
        "eigengrade uploads nothing to Gradescope, so uploading is skipped": [
            k for k in ignored if k in UPLOAD_SETTINGS
        ],
        "eigengrade makes no PDFs, so these settings have no effect": [k for k in ignored if k in PDF_SETTINGS],
        "These settings have no effect here": [k for k in ignored if k not in PDF_SETTINGS + UPLOAD_SETTINGS],
    }
    return [f"{text}: {', '.join(keys)}." for text, keys in kinds.items() if keys]


def score(test_file: Any, passed: list[bool]) -> float:
    return float(_with_results(test_file, passed).score)


@functools.lru_cache(maxsize=4096)
def total(earned: float, possible: float, points_possible: float | None, threshold: float | None) -> float:
    """The sum of the questions' scores, after `points_possible` and `score_threshold`."""
    question = _ok_file("all", [_test_files().TestCase("all", "", True, possible, None, None)])
    question.update_score(earned)
    view = _view([question], _scaling(points_possible, threshold))
    return round(float(view.get("score", earned)), 5)


def visibility(test_files: list[Any], config: Any) -> tuple[str, bool, bool]:
    """Gradescope's word for when scores are shown, and whether public results and printed output are."""
    view = _view([_with_results(file, [True] * len(file.test_cases)) for file in test_files], config)
    rows = view["tests"]
    return rows[-1]["visibility"] if test_files else "visible", len(rows) > len(test_files), "stdout_visibility" in view


@functools.cache
def _scaling(points_possible: float | None, threshold: float | None) -> Any:
    return _config_class()({"points_possible": points_possible, "score_threshold": threshold})


def _ok_file(name: str, cases: list[Any]) -> Any:
    return _test_files().OKTestFile(name, name, cases)


def _with_results(test_file: Any, passed: list[bool]) -> Any:
    result, scored = _test_files().TestCaseResult, copy.copy(test_file)
    scored.test_case_results = [result(case, "", ok) for case, ok in zip(test_file.test_cases, passed, strict=True)]
    return scored


def _view(test_files: list[Any], config: Any) -> dict[str, Any]:
    return _test_files().GradingResults(test_files).to_gradescope_dict(config)
