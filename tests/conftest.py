import os
from pathlib import Path

from eigengrade.threads import ONE_THREAD

os.environ.update(ONE_THREAD)  # before NumPy loads, as the command does
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command would compile the package again
os.environ["PYTHONPATH"] = str(Path(__file__).with_name("hidden_packages"))

import pytest
from eigengrade.course import Course
from eigengrade.release.build import prepare
from eigengrade.supervisor.limits import Limits
from hypothesis import settings
from support import REPO, small_course

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def pca():
    """The shipped assignment, with short time limits so that tests of hangs are quick."""
    course = Course(REPO)
    release = prepare(course, course.master("pca"), "pca")
    return release.with_manifest(limits=Limits(question_seconds=3, statement_seconds=3, memory_mb=300))


@pytest.fixture(scope="session")
def pca_zip(pca, tmp_path_factory):
    path = tmp_path_factory.mktemp("pca") / "pca-autograder.zip"
    path.write_bytes(pca.autograder_zip())
    return path


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """Two functions and a written question."""
    root = small_course(tmp_path_factory.mktemp("small"))
    (root / "otter_config.json").write_text('{"show_hidden": true}')
    return prepare(Course(root), Course(root).master("small"), "small")


@pytest.fixture(scope="session")
def small_zip(small, tmp_path_factory):
    path = tmp_path_factory.mktemp("small-zip") / "small-autograder.zip"
    path.write_bytes(small.autograder_zip())
    return path
