"""The one path by which anything is graded: on Gradescope, by `grade`, by `audit` and by `build`."""

import itertools
import os
import shutil
import tempfile
import traceback
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from eigengrade.boundary.memory import prepare_to_fork
from eigengrade.course import installed_course
from eigengrade.errors import GraderFault, NotGradable, UserError
from eigengrade.intake.work import Work, find_work
from eigengrade.judge.examination import examine
from eigengrade.judge.findings import Findings
from eigengrade.judge.pool import in_forks
from eigengrade.judge.scoring import score
from eigengrade.judge.submission import Submission, is_about_functions
from eigengrade.program.scripts import Script
from eigengrade.results import Result, fault, refusal
from eigengrade.suite.autograder import Autograder, unpack
from eigengrade.suite.manifest import read_manifest
from eigengrade.suite.packages import modules_to_load
from eigengrade.suite.test_files import Test
from eigengrade.supervisor.launch import WarmProcess
from eigengrade.supervisor.libraries import NUMPY, SCIPY, tier_for
from eigengrade.supervisor.limits import STARTING_SECONDS, WALL_CLOCK_FACTOR, Limits, Stopped
from eigengrade.supervisor.probe import prove_confinement
from eigengrade.supervisor.sandboxes import Sandboxes

CLASS = 4  # uploads


class Judge(ExitStack):
    def __init__(self, autograder: Autograder, sandboxes: Sandboxes, limits: Limits) -> None:
        super().__init__()
        self.runs_together = True  # but not where students get results at once, and could try again and again
        self.autograder, self._sandboxes, self._limits = autograder, sandboxes, limits

    def grade_all[Key](
        self, uploads: Iterable[tuple[Key, dict[str, bytes]]], jobs: int
    ) -> Iterator[tuple[Key, Result]]:
        pending = iter(uploads)
        if not (first := list(itertools.islice(pending, CLASS))):
            return
        self._sandboxes.warm.load(self._likely_tier(len(first)))  # the other cores are idle meanwhile
        self._check_solution()
        prepare_to_fork()
        seconds = 2 * WALL_CLOCK_FACTOR * self._limits.total_seconds + STARTING_SECONDS
        results = in_forks(self._grade_upload, itertools.chain(first, pending), jobs, self.autograder.state, seconds)
        self.callback(results.close)  # if our caller is interrupted, the forks must end before the sandboxes can
        for key, result in results:
            yield key, result or fault("The judge's process ended without a result.")

    def grade(self, work: Work) -> Result:
        return score(self.autograder, work, self.examine(work))

    def examine(
        self, work: Work, only: list[Test] | None = None, public_only: bool = False, shortcuts: bool = True
    ) -> Findings:
        with self.autograder.test_environment(), self.submission(work) as submission:
            return examine(submission, only or self.autograder.tests, public_only, shortcuts, self.runs_together)

    def submission(self, work: Work) -> Submission:
        return Submission(self.autograder, self._sandboxes, self._limits, work)

    def _likely_tier(self, uploads: int) -> int:
        if not all(map(is_about_functions, self.autograder.tests)):
            return tier_for(Script((), whole=True), self.autograder.imports)
        return SCIPY if uploads == CLASS else NUMPY  # someone in a class will need it

    def _check_solution(self) -> None:
        """A failure here is the grader's, and what tests cache is then there for everyone."""
        autograder = self.autograder
        autograder.load_ahead()
        if not any(test.spec.in_judge for test in autograder.tests):
            return
        try:
            result = self.grade(autograder.solution)
        except (Exception, GraderFault) as error:
            raise UserError(f"The tests of {autograder.name} cannot run: {error}") from error
        for test, question in zip(autograder.tests, result.questions, strict=True):
            for case in question.cases if test.spec.in_judge and question.lost_marks else ():
                if not case.passed:
                    raise UserError(
                        f"The solution of {autograder.name} fails its own test here, so nobody was graded. "
                        f"Question {question.name}, case '{case.name}': {case.message}"
                    )

    def _grade_upload(self, files: dict[str, bytes]) -> Result:
        try:
            return self.grade(find_work(files, self.autograder.wanted))
        except NotGradable as problem:
            return refusal(problem)
        except Exception, Stopped, GraderFault:
            return fault(traceback.format_exc())


@contextmanager
def open_judge(
    source: Path, *, secrets: Iterable[Path] = (), confined: bool = True, limits: dict[str, Any] | None = None
) -> Iterator[Judge]:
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
        warm.serve(modules_to_load(private, manifest, manifest.name or source.name))

        autograder = Autograder(private, manifest, source.name)
        stack.callback(autograder.forget_modules)
        _publish(autograder, public)
        sandboxes = Sandboxes(warm, folders, public, autograder.public_files, autograder.imports)
        if confined:
            courses = [root / "solutions" for root in (installed_course(), Path.cwd(), source.resolve().parent.parent)]
            prove_confinement(sandboxes, [private, source, *courses, *secrets])
        yield stack.enter_context(Judge(autograder, sandboxes, replace(manifest.limits, **limits or {})))


def _publish(autograder: Autograder, public: Path) -> None:
    for name in autograder.public_files:
        (public / name).parent.mkdir(parents=True, exist_ok=True)
        os.link(autograder.files / name, public / name)
    for path in public.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
