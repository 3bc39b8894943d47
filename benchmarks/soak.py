"""A large generated class in which one submission in ten misbehaves, graded on a quiet and on a loaded machine.

python benchmarks/soak.py [--size 2000]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from eigengrade.audit.generated_class import generate_class
from eigengrade.judge.pool import all_cores
from measuring import build, grade, read_grades, report

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from submissions import rows
from support import results, write

# The tests' limits: they make each hang cost seconds, and they leave right answers less room under load.
LIMITS = "[limits]\nquestion_seconds = 3\nstatement_seconds = 3\nmemory_mb = 300\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2000)
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        work.chmod(0o711)
        release, archive = build("pca", work)
        kinds = [row for name, row in rows().items() if name != "right"]
        odd, wrong = {}, {}
        for number, student in enumerate(generate_class(release, size, seed=7)):
            if number % 10:
                wrong[student.id] = bool(student.wrong)
            else:
                odd[student.id] = kinds[number // 10 % len(kinds)]
            files = {"pca.ipynb": student.to_bytes()} if number % 10 else odd[student.id].files
            write(work / "class" / student.id, files)
        write(work, {"limits.toml": LIMITS})
        (work / "tmp").mkdir()

        def one_run(name: str) -> None:
            options = ["--limits", work / "limits.toml"]
            done = grade(archive, work / "class", work / name, *options, watch_memory=True, TMPDIR=str(work / "tmp"))
            report(f"{size} submissions, {name}", f"{done.seconds:.0f} s")
            report("  the grader's own memory in each quarter", ", ".join(f"{mb:.0f} MB" for mb in done.grader_mb))
            left = [p for p in psutil.process_iter(["cmdline"]) if str(work) in " ".join(p.info["cmdline"] or [])]
            report("  processes and temporary files left", f"{len(left)} and {len(list((work / 'tmp').iterdir()))}")

        one_run("quiet")
        quiet = read_grades(work / "quiet")
        for student, row in odd.items():
            row.check(results(work / "quiet", student))
        for student, is_wrong in wrong.items():
            assert quiet[student]["status"] == "graded" and (quiet[student]["total"] != "100") == is_wrong, student
        report("  right status and score", f"all {len(odd)} odd and {len(wrong)} ordinary submissions")

        load = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(all_cores())]
        try:
            one_run("loaded")
        finally:
            for process in load:
                process.kill()
        changed = [student for student, row in read_grades(work / "loaded").items() if row != quiet[student]]
        report("  scores that differ from the quiet run", str(len(changed)))
        sys.exit(bool(changed))


if __name__ == "__main__":
    main()
