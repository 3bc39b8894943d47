"""A built assignment, in memory, and the files that it comes to."""

from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import nbformat

from eigengrade.errors import UserError, did_you_mean
from eigengrade.otter_adapter import REQUIREMENT
from eigengrade.release.gradescope import container_files
from eigengrade.release.source import Source
from eigengrade.release.variants import Variant
from eigengrade.release.zips import make_zip
from eigengrade.suite.manifest import MANIFEST, Manifest, Spec

STUDENT_PACKAGES = ["ipykernel", "jupyterlab"]


@dataclass(frozen=True)
class Release:
    source: Source
    manifest: Manifest
    for_students: dict[str, bytes] = field(default_factory=dict)  # files that the build makes
    for_tests: dict[str, bytes] = field(default_factory=dict)
    mistakes: list[Variant] = field(default_factory=list)
    alternatives: list[Variant] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def with_manifest(self, **changes: Any) -> Release:
        return replace(self, manifest=msgspec.structs.replace(self.manifest, **changes))

    def with_specs(self, field: str, values: dict[str, Any]) -> Release:
        """With one field of these questions' specs changed."""
        specs: dict[str, Spec] = self.manifest.questions
        changed = {name: msgspec.structs.replace(specs[name], **{field: value}) for name, value in values.items()}
        return self.with_manifest(questions=specs | changed)

    def with_only(self, question: str) -> Release:
        specs = self.manifest.questions
        if question not in specs:
            raise UserError(f"{self.source.name} has no autograded question {question}.{did_you_mean(question, specs)}")
        mistakes, alternatives = (
            [variant for variant in variants if variant.answer in specs[question].own]
            for variants in (self.mistakes, self.alternatives)
        )
        only = self.with_manifest(questions={question: specs[question]})
        return replace(only, mistakes=mistakes, alternatives=alternatives)

    def handout_files(self) -> dict[str, bytes]:
        """Without the course's data sets."""
        source, packages = self.source, [line for line in self.manifest.packages if not line.startswith("otter-grader")]
        for_checks = REQUIREMENT if source.has_doctests or not source.with_checks else "numpy"
        return {
            "requirements.txt": "".join(
                f"{line}\n" for line in dict.fromkeys([*STUDENT_PACKAGES, for_checks, *packages])
            ).encode(),
            **source.public,
            **self.for_students,
            **{f"tests/{name}": content for name, content in source.views.public_tests.items()},
            source.master.path.name: notebook_bytes(source.views.handout),
        }

    def grading_files(self) -> dict[str, bytes]:
        """The autograder zip, without what only Gradescope needs."""
        public = {**self.source.public, **self.for_students, **self.source.data}
        manifest = self.with_manifest(public_files=sorted(public), reference_files=sorted(self.for_tests)).manifest
        return {
            MANIFEST: msgspec.json.encode(manifest),
            "otter_config.json": msgspec.json.encode(self.source.otter_config, order="sorted"),
            **{f"tests/{name}": content for name, content in self.source.views.tests.items()},
            **{f"files/{name}": data for name, data in (public | self.source.private | self.for_tests).items()},
        }

    def autograder_zip(self) -> bytes:
        return make_zip({**self.grading_files(), **container_files(self.manifest.packages)})


def notebook_bytes(notebook: Any) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()
