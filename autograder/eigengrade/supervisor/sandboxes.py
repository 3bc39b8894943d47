"""Where sandboxes come from, and what each one is given."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from eigengrade.boundary import messages as m
from eigengrade.files import remove_tree
from eigengrade.intake.work import Work
from eigengrade.program.scripts import Script
from eigengrade.supervisor.folders import lay_out
from eigengrade.supervisor.launch import WarmProcess
from eigengrade.supervisor.libraries import tier_for
from eigengrade.supervisor.limits import Limits
from eigengrade.supervisor.process import SandboxProcess


@dataclass(frozen=True)
class Setup:
    """One way to run one submission."""

    work: Work
    script: Script
    limits: Limits
    functions: list[str] = field(default_factory=list)  # names whose last definition is kept
    stubs: list[tuple[str, int]] = field(default_factory=list)
    own_files: frozenset[str] = frozenset()  # the assignment's files that the upload's versions replace
    secret_files: dict[str, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class Sandboxes:
    warm: WarmProcess
    folders: Path
    public: Path
    public_files: list[str]
    imports: frozenset[str]  # of the tests and the solution

    def start(self, setup: Setup) -> SandboxProcess:
        folder, limits, whole = tempfile.mkdtemp(dir=self.folders), setup.limits, setup.script.whole
        try:
            names = [name for name in self.public_files if name not in setup.own_files]
            given = lay_out(Path(folder), setup.work, self.public, names, setup.secret_files, whole)
            sizes = limits.memory_mb, limits.disk_mb, limits.output_mb
            start = m.Start(folder, setup.work.home, *sizes, limits.allow, whole, setup.functions, setup.stubs)
            return SandboxProcess(self.warm, start, tier_for(setup.script, self.imports), given)
        except BaseException:
            remove_tree(folder)
            raise
