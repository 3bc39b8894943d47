import os
import re

from support import BIN, REPO, grades, run


def test_the_tutorial_works_as_written(tmp_path):
    script = "".join(re.findall(r"```sh\n(.*?)```", (REPO / "docs/tutorial.md").read_text(), re.DOTALL))
    environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"}
    output = run("-euc", script, program="bash", cwd=tmp_path, env=environment)
    assert "lines: clean" in output
    assert {name: row["total"] for name, row in grades(tmp_path / "my-course/grades").items()} == {
        "solved": "1",
        "blank": "0",
    }
