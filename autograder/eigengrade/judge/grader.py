"""The one path by which anything is graded: on Gradescope, by `grade`, by `audit` and by `build`."""

import itertools
import os
import shutil
import tempfile
import traceback
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from eigengrade.boundary.memory import prepare_to_fork
from eigengrade.course import installed_course
from eigengrade.errors import NotGradable, UserError
from eigengrade.intake.work import Work, find_work
from eigengrade.judge.examination import Examination
from eigengrade.judge.pool import in_forks
from eigengrade.judge.scoring import examine
from eigengrade.program.plan import make_plan
from eigengrade.results import Result, fault, refusal
from eigengrade.suite.autograder import Autograder, read_manifest, unpack
from eigengrade.suite.packages import require_packages
from eigengrade.supervisor.libraries import NUMPY, SCIPY
from eigengrade.supervisor.limits import Limits, Stopped
from eigengrade.supervisor.probe import prove_confinement
from eigengrade.supervisor.session import Site
from eigengrade.supervisor.warm import WarmProcess

Key = TypeVar("Key")

CLASS = 4  # uploads


class Grader:
    def __init__(self, autograder: Autograder, site: Site) -> None:
        self.autograder, self._site = autograder, site
        self._solution = make_plan(autograder.manifest.solution, autograder.rules)

    def grade_all(self, uploads: Iterable[tuple[Key, dict[str, bytes]]], jobs: int) -> Iterator[tuple[Key, Result]]:
        pending = iter(uploads)
        if not (first := list(itertools.islice(pending, CLASS))):
            return
        # Someone in a class will need SciPy, and until the rehearsal ends the other cores are idle.
        self._site.warm.load(max(self.autograder.tier(self._solution), SCIPY if len(first) == CLASS else NUMPY))
        self._rehearse()
        prepare_to_fork()
        for key, result in in_forks(self._grade, itertools.chain(first, pending), jobs, self.autograder.state):
            yield key, result or fault("The judge's process ended without a result.")

    def examination(self, work: Work) -> Examination:
        examination = Examination(self.autograder, self._site, self._solution, work)
        examination.enter_context(self.autograder.test_environment())
        return examination

    def examine(self, work: Work) -> Result:
        with self.examination(work) as examination:
            return examine(self.autograder, examination, work)

    def _rehearse(self) -> None:
        """Grade the solution. A failure here is the grader's, and what tests cache is then there for everyone."""
        autograder = self.autograder
        _ = autograder.outline, autograder.wanted, autograder.inside_files
        if all(not test.outside for test in autograder.tests):
            return
        autograder.import_ahead()
        try:
            result = self.examine(autograder.solution)
        except Exception as error:
            raise UserError(f"The tests of {autograder.name} cannot run: {type(error).__name__}: {error}") from error
        for question in result.questions:
            for case in question.cases:
                if not case.passed:
                    raise UserError(
                        f"The solution of {autograder.name} fails its own test here, so nobody was graded. "
                        f"Question {question.name}, case '{case.name}': {case.message}"
                    )

    def _grade(self, files: dict[str, bytes]) -> Result:
        try:
            return self.examine(find_work(files, self.autograder.wanted))
        except NotGradable as problem:
            return refusal(problem)
        except (Exception, Stopped):
            return fault(traceback.format_exc())


@contextmanager
def open_grader(
    source: Path, *, secrets: Iterable[Path] = (), confined: bool = True, limits: Limits | None = None
) -> Iterator[Grader]:
    """`source` is an autograder zip, or a folder with its contents. Student code must not read `secrets`."""
    with ExitStack() as stack:
        workspace = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="eigengrade-"))).resolve()
        private, public, folders = (workspace / name for name in ("private", "public", "sandboxes"))
        for folder, mode in ((workspace, 0o711), (private, 0o700), (public, 0o755), (folders, 0o711)):
            folder.mkdir(exist_ok=True)
            folder.chmod(mode)
        warm = WarmProcess(workspace, public, confined)
        stack.callback(warm.close)
        if source.is_dir():
            shutil.copytree(source, private, dirs_exist_ok=True)
            private.chmod(0o700)
        else:
            unpack(source, private)
        manifest = read_manifest(private)
        warm.serve(require_packages(private, manifest, manifest.name or source.name))

        autograder = Autograder(private, manifest, source.name)
        stack.callback(autograder.forget_modules)
        _publish(autograder, public)
        site = Site(
            warm,
            folders,
            public,
            autograder.public_files,
            limits or manifest.limits,
            autograder.rules.skip_demonstrations,
        )
        if confined:
            courses = [root / "solutions" for root in (installed_course(), Path.cwd(), source.resolve().parent.parent)]
            prove_confinement(site, [private, source, *courses, *secrets])
        yield Grader(autograder, site)


def _publish(autograder: Autograder, public: Path) -> None:
    for name in autograder.public_files:
        (public / name).parent.mkdir(parents=True, exist_ok=True)
        os.link(autograder.files / name, public / name)
    for path in public.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
