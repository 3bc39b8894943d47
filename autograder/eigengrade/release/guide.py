"""What the student's `grader` needs to know about the assignment and the real grader."""

import json

from eigengrade.checks.diagnosis import GUIDE
from eigengrade.checks.packages import PACKAGES
from eigengrade.release.gradescope import installed_packages
from eigengrade.release.release import Release


def guide_files(release: Release) -> dict[str, bytes]:
    if not release.source.with_checks:
        return {}
    limits = release.manifest.limits
    guide = {
        name: {
            "answers": spec.answers,
            "own": spec.own,
            "functions": spec.functions,
            "imports": spec.imports,
            "forbidden": spec.forbidden,
            "mistakes": [mistake for mistake in spec.mistakes if not mistake.get("hidden")],
            "seconds": limits.question_seconds,
            "megabytes": limits.memory_mb,
        }
        for name, spec in release.manifest.questions.items()
    }
    lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in guide.items())
    return {
        f"checks/{GUIDE}": ("{\n" + ",\n".join(lines) + "\n}\n").encode(),
        f"checks/{PACKAGES}": "".join(f"{name}\n" for name in installed_packages(release.manifest.packages)).encode(),
    }
