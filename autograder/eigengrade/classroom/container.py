"""What `run_autograder` does in Gradescope's container. Whatever happens, it leaves a results.json."""

import json
import os
import sys
import traceback
from pathlib import Path

from eigengrade import files
from eigengrade.errors import GraderFault, NotGradable
from eigengrade.report.gradescope import results_json
from eigengrade.results import Outline, Result, fault, refusal
from eigengrade.threads import ONE_THREAD


def run(root: Path) -> None:
    def report(result: Result, outline: Outline | None) -> None:
        files.write(root / "results" / "results.json", json.dumps(results_json(result, outline)))

    report(fault("The grader was killed before it finished, most likely for want of memory."), None)
    try:
        from eigengrade.intake.archives import list_folder, read_files
        from eigengrade.judge.judge import open_judge

        root.chmod(0o700)  # Gradescope makes its folders afresh, and open to all, for every submission
        with open_judge(root / "source", secrets=[root, root / "submission_metadata.json"]) as judge:
            judge.runs_together = False
            try:
                [(_, result)] = judge.grade_all([(None, read_files(list_folder(root / "submission")))], 1)
            except NotGradable as problem:
                result = refusal(problem)
            report(result, judge.autograder.outline)
    except Exception, GraderFault:
        report(fault(traceback.format_exc()), None)


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)
    run(Path(sys.argv[1]).resolve())
