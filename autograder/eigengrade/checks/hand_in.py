"""`grader.export()`: packing the notebook that is open, and proving the zip by running what is in it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
import zipfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .feedback import Feedback, check
from .handout import HOME, digest, guide, handout
from .open_notebook import cells_of, find_open_notebook
from .trial import Trial, imports_the_grader_lacks, without_magics
from .versions import too_new

LARGEST_FILE = 50 * 2**20
PLACEHOLDER = "Type your answer here, replacing this text"


def export(name: str | None, names: dict[str, Any], listed: list[str], target: str | None) -> Feedback:
    if "google.colab" in sys.modules:
        return Feedback(True, "On Colab, choose File > Download > Download .ipynb, and hand in that file.", [])
    path = Path(name) if name else find_open_notebook(names, HOME)
    if not path or not (cells := cells_of(path)):
        problem = f"{name} is not a saved notebook" if name else "it is not clear which notebook is open"
        return Feedback(False, f'Nothing was exported: {problem}. In a new cell, run grader.export("NAME.ipynb").', [])

    code = "\n".join(source for kind, source in cells if kind == "code")
    own = _own_files(path, code)
    with tempfile.TemporaryDirectory() as scratch:
        folder = _copy_of_the_handout(Path(scratch).resolve() / "handout", [*own], path)
        report = _try_out(folder / path.name)
    own = [file for file in own if _is_named(file, code, own) or str(folder / file) in report["opened"]]
    own += [file for entry in listed for file in _files_under(entry) if file not in own]

    archive = Path(target) if target else HOME / f"{handout()['name']}-submission.zip"
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.write(path, path.name)
        zipped.writestr("__zip_filename__", archive.name)  # as in Otter's, which marks it as one student's
        for file in own:
            zipped.write(HOME / file, file)
    warnings = [
        *_blank_written_answers(cells),
        *dict.fromkeys(too_new(cells)),
        *_out_of_reach(code, own, report["opened"], folder),
    ]
    return _feedback(archive, path, own, report, warnings, names)


def _feedback(
    archive: Path, path: Path, own: list[str], report: dict[str, Any], warnings: list[str], names: dict[str, Any]
) -> Feedback:
    results = {
        question: report["results"].get(question, [False, f"{question} was not reached."]) for question in guide()
    }
    failing = [question for question, (passed, _) in results.items() if not passed]
    lines = []
    for question in failing:
        lines.append(textwrap.indent("\n".join(results[question][1].split("\n")[:6]), "    ").lstrip())
        if check(question, names).passed_all:
            lines.append(
                "    It passes in this session, so it relies on something that is unsaved, deleted or missing."
            )
    if any("is still blank" not in results[question][1] for question in failing):
        lines += [f"When the saved notebook ran, {error}" for error in report["errors"][:5]]
    warnings += [line for passed, text in results.values() if passed for line in text.split("\n") if "too slow" in line]
    saved = time.strftime("%H:%M:%S", time.localtime(path.stat().st_mtime))
    lines += [*warnings, f"The zip holds {', '.join([f'{path.name} as saved at {saved}', *own])}."]
    is_ready = not failing and not warnings
    lines.append(
        "Hand it in." if is_ready else "You can hand it in as it is. Or put this right, save, and export again."
    )
    headline = f"{len(results) - len(failing)} of {len(results)} questions pass in {archive.name}"
    ending = f", and these do not: {', '.join(failing)}." if failing else "." if is_ready else ", but read on."
    link = "" if sys.platform == "emscripten" else quote(os.path.relpath(archive, path.parent))
    return Feedback(is_ready, headline + ending, lines, link)


def _own_files(notebook: Path, code: str) -> list[str]:
    """What the student has added to the handout's folder, and the handout's modules that they have changed."""
    given, found = handout()["files"], []
    for file in _files_under("."):
        path = HOME / file
        if (
            file.startswith(tuple(handout()["folders"]))
            or path == notebook.absolute()
            or path.stat().st_size > LARGEST_FILE
        ):
            continue
        is_other_work = path.suffix in (".ipynb", ".zip") and not re.search(
            rf"\b{re.escape(path.name)}", _uncommented(code)
        )
        is_changed = path.suffix == ".py" and digest(path.read_bytes()) != given.get(file)
        if not is_other_work and (file not in given or is_changed):
            found.append(file)
    return found


def _uncommented(code: str) -> str:
    """Without the first cell's mentions of the handout's own zip and notebook."""
    return re.sub(r"#.*|.*-handout.*", "", code)


def _files_under(name: str) -> Iterator[str]:
    if (HOME / name).is_file():
        yield Path(name).as_posix()
    for folder, folders, files in os.walk(HOME / name):
        folders[:] = [
            f for f in folders if f[0] != "." and f != "__pycache__" and not Path(folder, f, "pyvenv.cfg").exists()
        ]
        yield from (Path(folder, file).relative_to(HOME).as_posix() for file in sorted(files) if file[0] != ".")


def _is_named(file: str, code: str, own: list[str]) -> bool:
    """The hidden cases may reach a file that the public ones did not."""
    scripts = "".join(
        (HOME / other).read_text("utf-8", "replace")
        for other in own
        if other.endswith(".py") and Path(other).stem in code
    )
    if file.endswith(".py") and re.search(rf"\b(import|from)\b.*\b{re.escape(Path(file).stem)}\b", code + scripts):
        return True
    return Path(file).name in _uncommented(code + scripts)


def _copy_of_the_handout(folder: Path, own: list[str], notebook: Path) -> Path:
    given = [file for name in (*handout()["folders"], *handout()["files"]) for file in _files_under(name)]
    for file in dict.fromkeys([*given, *own]):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(HOME / file, folder / file)
    shutil.copyfile(notebook, folder / notebook.name)
    return folder


def _try_out(notebook: Path) -> dict[str, Any]:
    if sys.platform == "emscripten":
        return _try_out_here(notebook)
    report = notebook.parent.with_name("report.json")
    environment = os.environ | {"MPLBACKEND": "agg", "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "checks.trial", notebook, report]
    subprocess.run(command, cwd=notebook.parent, env=environment, stdin=subprocess.DEVNULL, capture_output=True)  # type: ignore[arg-type]
    crashed = {"results": {}, "errors": ["Python itself crashed or was ended."], "opened": []}
    return json.loads(report.read_bytes()) if report.exists() else crashed


def _try_out_here(notebook: Path) -> dict[str, Any]:
    """A browser has no processes, so new names and newly imported modules have to do."""

    def forget_modules(folder: Path) -> dict[str, Any]:
        files = {name: getattr(module, "__file__", None) or "" for name, module in sys.modules.items()}
        return {
            n: sys.modules.pop(n) for n, f in files.items() if f.startswith(str(folder)) and n.split(".")[0] != "checks"
        }

    kept, path = forget_modules(HOME), sys.path
    sys.path = [str(notebook.parent), *(entry for entry in path if os.path.abspath(entry) != str(HOME))]
    try:
        with chdir(notebook.parent):
            (trial := Trial(notebook, {"__name__": "__main__"}, without_magics)).run()
    finally:
        forget_modules(notebook.parent)
        sys.path = path
        sys.modules.update(kept)
    return {"results": trial.results, "errors": trial.errors, "opened": []}


def _blank_written_answers(cells: list[tuple[str, str]]) -> Iterator[str]:
    sources = [source for _, source in cells]
    for name, (prompt, following) in handout()["written"].items():
        if (
            start := next((i + 1 for i, source in enumerate(sources) if prompt and prompt in source), None)
        ) is not None:
            end = next((i for i in range(start, len(sources)) if following and following in sources[i]), len(sources))
            text = "".join([sources[start - 1].partition(prompt)[2], *sources[start:end]])
            if not re.search(r"\w", re.sub(rf"_?{PLACEHOLDER}\.?_?|<!--.*?-->|#.*", "", text)):
                yield f"Warning: the written answer {name} is blank in the saved notebook."


def _out_of_reach(code: str, own: list[str], opened: list[str], folder: Path) -> Iterator[str]:
    scripts = [(HOME / file).read_text("utf-8", "replace") for file in own if file.endswith(".py")]
    if missing := imports_the_grader_lacks("\n".join([code, *scripts])):
        yield f"Warning: the grader does not have {', '.join(missing)}. Whatever needs that will fail there."
    for path in map(Path, opened):
        is_foreign = not path.is_relative_to(folder.parent) and not path.is_relative_to(sys.prefix)
        if is_foreign and path.is_file() and re.search(rf"[/\\]{re.escape(path.name)}['\"]", code):
            yield f"Warning: the grader does not have {path}. Move it beside the notebook, and open it there."
