"""setup.sh and run_autograder for real, as root, in a clean Debian; and the other ways of being confined."""

import errno
import json
import os
import shutil
import socket
import subprocess
import zipfile
from pathlib import Path

import pytest
from eigengrade.checks.versions import GRADERS_PYTHON
from submissions import POINTS, rows
from support import REPO, Notebook, conda_python, needs_system, results, run, scores, write

# Docker's default set, less the ones that nothing here could use.
CAPABILITIES = "-all,+chown,+dac_override,+fowner,+kill,+setgid,+setuid,+setpcap"


def hide_landlock():
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    rules.load()


def inside(root, script, landlock=True, **environment):
    """Mounts live in a namespace of their own, so they are gone when the command ends."""
    enter = 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" bash -c "cd / && $1"'
    return subprocess.run(
        ["unshare", "--mount", "sh", "-c", enter, root, script],
        env={
            "PATH": "/usr/sbin:/usr/bin:/sbin:/bin:/opt/python/bin",
            "HOME": "/root",
            "GRADER_SECRET": "1",
            **environment,
        },
        preexec_fn=None if landlock else hide_landlock,
        capture_output=True,
        text=True,
    )


def install(root, script):
    network = {name: value for name, value in os.environ.items() if name.lower().endswith(("_proxy", "index_url"))}
    done = inside(root, script, SSL_CERT_FILE="/host.crt", PIP_CERT="/host.crt", UV_PYTHON_DOWNLOADS="never", **network)
    assert done.returncode == 0, done.stdout + done.stderr


def follow_dockerfile(root):
    """conda-forge's Python stands in for the base image's. Returns what `docker run` would put before its arguments."""
    start = []
    for word, _, rest in (line.partition(" ") for line in (REPO / "Dockerfile").read_text().splitlines()):
        if word == "RUN":
            install(root, f"PATH=/opt/python/bin:$PATH; {rest}")
        elif word == "COPY":
            (target := root / rest.split()[1].lstrip("/")).mkdir()
            kept = [line[1:] for line in (REPO / ".dockerignore").read_text().split() if line.startswith("!")]
            subprocess.run(["cp", "-r", *kept, target], cwd=REPO, check=True)
        elif word == "WORKDIR":
            start.append(f"mkdir -p {rest} && cd {rest} &&")
        elif word == "ENV":
            start.append(rest)
        elif word == "ENTRYPOINT":
            start.append(f"exec setpriv --bounding-set {CAPABILITIES} {' '.join(json.loads(rest))}")
        else:
            assert word in ("FROM", "#", "")
    return " ".join(start)


@pytest.fixture(scope="module")
def root(pca_zip, tmp_path_factory):
    if os.geteuid() or not shutil.which("debootstrap"):
        pytest.skip("needs root and debootstrap")
    root = tmp_path_factory.mktemp("debian")
    root.chmod(0o755)
    subprocess.run(
        ["debootstrap", "--variant=minbase", "--include=python3", "bookworm", root], check=True, capture_output=True
    )
    for name in ("etc/resolv.conf", "etc/hosts"):
        shutil.copyfile(f"/{name}", root / name)
    shutil.copyfile("/etc/ssl/certs/ca-certificates.crt", root / "host.crt")
    zipfile.ZipFile(pca_zip).extractall(root / "autograder/source")
    shutil.copyfile(root / "autograder/source/run_autograder", root / "autograder/run_autograder")
    (root / "autograder/run_autograder").chmod(0o755)

    conda_python(root / "opt/python", GRADERS_PYTHON)  # in place of uv's download
    install(root, "bash /autograder/source/setup.sh")
    shutil.copy(pca_zip, root / "opt")
    yield root
    shutil.rmtree(root)


@pytest.fixture(scope="module")
def docker_run(root):
    """It also installs the whole command, of which Gradescope has only a part."""
    return follow_dockerfile(root)


def submit(root, files, prefix="", landlock=False):
    """As Gradescope's harness does: fresh folders that everyone can read, then the script."""
    for folder in ("submission", "results"):
        shutil.rmtree(root / "autograder" / folder, ignore_errors=True)
        (root / "autograder" / folder).mkdir()
    write(root / "autograder/submission", files)
    write(root / "autograder", {"submission_metadata.json": "{}"})
    (root / "autograder").chmod(0o755)
    done = inside(root, f"cd /autograder && {prefix} setpriv --bounding-set {CAPABILITIES} ./run_autograder", landlock)
    assert done.returncode == 0, done.stderr
    return json.loads((root / "autograder/results/results.json").read_bytes())


@needs_system
@pytest.mark.xdist_group("debian")
class TestInDebian:
    def test_the_system_python_is_left_alone(self, root):
        assert "No module named 'numpy'" in inside(root, "python3 -c 'import numpy'").stderr

    def test_every_kind_of_submission_without_landlock(self, root, pca):
        read = ["/autograder/source/tests/center.py", "/autograder/submission_metadata.json"]
        with socket.create_server(("127.0.0.1", 0)) as server:
            table = rows(server.getsockname()[1], read, ["/autograder/results/results.json", "/opt/x"])
            found = {name: submit(root, row.files) for name, row in table.items()}
        for name, row in table.items():
            print(name)
            row.check(found[name])

    def test_another_user_runs_the_code_and_leaves_nothing(self, root, pca):
        code = "import os\nopen('/tmp/left', 'w')\nos.makedirs('/var/tmp/a/b')\nraise OSError(os.getuid() > 0)"
        needs_a_whole_run = Notebook.solved(pca).replace("/ len(Xc)", "/ len(Xc) * X_votes.max()")
        found = submit(root, {"pca.ipynb": needs_a_whole_run.insert(code)})
        assert scores(found) == POINTS and "OSError: True" in found["output"]
        assert not [*(root / "tmp").iterdir(), *(root / "var/tmp").iterdir()]

    def test_with_landlock_too(self, root, pca):
        row = rows(read=["/autograder/source/tests/center.py", "/etc/passwd"], write=["/tmp/x"])["trespass"]
        row.check(submit(root, row.files, landlock=True))

    def test_an_ordinary_user(self, root, docker_run, pca):
        row = rows(read=["/opt/pca-autograder.zip", "/home/u/in/pca.ipynb"], write=["/home/u/x", "/tmp/x"])["trespass"]
        write(root / "home/u/in", row.files)
        command = (
            "chown -R 1000 /home/u && cd /home/u && HOME=/home/u setpriv --reuid 1000 --regid 1000 --clear-groups "
            "/opt/venv/bin/eigengrade grade /opt/pca-autograder.zip in --out out"
        )
        assert "no Landlock" in (refused := inside(root, command, landlock=False)).stderr and refused.returncode == 1
        assert (done := inside(root, command)).returncode == 0, done.stderr
        row.check(results(root / "home/u/out", "pca"))

    def test_root_without_landlock_needs_closed_folders(self, root, docker_run, pca):
        write(root / "srv/course/in", {"pca.ipynb": Notebook.solved(pca)})
        shutil.copy(root / "opt/pca-autograder.zip", root / "srv/course")
        command = "cd /srv/course && /opt/venv/bin/eigengrade grade pca-autograder.zip in --out out"
        refused = inside(root, command, landlock=False)
        assert refused.returncode == 1 and "could read /srv/course/pca-autograder.zip" in refused.stderr
        assert inside(root, f"chmod o-rwx /srv/course && {command}", landlock=False).returncode == 0
        assert scores(results(root / "srv/course/out", "pca")) == POINTS

    def test_the_dockerfile_builds_grades_and_reviews_without_landlock_or_chmod(self, root, docker_run, pca):
        course = root / "root/course"
        secrets = ["/root/course/solutions/pca/pca.ipynb", "/root/course/dist/pca-autograder.zip"]
        secrets += ["/opt/venv/share/eigengrade/solutions/pca/pca.ipynb", "/root/eigengrade/solutions/pca/pca.ipynb"]
        row = rows(read=secrets, write=["/root/course/x", "/opt/venv/x"])["trespass"]
        for command in ("init .", "build pca", "grade dist/pca-autograder.zip in --out out"):
            assert (done := inside(root, f"{docker_run} {command}", landlock=False)).returncode == 0, done.stderr
            write(course / "in", row.files)
            subprocess.run(["chmod", "-R", "a+rwX", course], check=True)  # as a folder shared from Windows looks
        assert all((root / path[1:]).is_file() for path in secrets)
        row.check(results(course / "out", "pca"))

        fetch = (
            "import sys, urllib.request as r; "
            "print(r.build_opener(r.HTTPCookieProcessor).open(sys.argv[1]).read().decode())"
        )
        start = f"coproc {{ {docker_run} review out --address 127.0.0.1; }}; read -u ${{COPROC[0]}} _ url"
        done = inside(root, f'{start}; python3 -c "{fetch}" $url; kill $COPROC_PID; wait', landlock=False)
        assert "eigendecompose" in done.stdout, done.stderr


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="Landlock is Linux's")
def test_a_failed_probe_stops_grading_until_a_flag_says_otherwise(small, small_zip, tmp_path):
    write(tmp_path, {"a.ipynb": Notebook.solved(small)})
    command = ["grade", small_zip, "a.ipynb", "--out", "out"]
    assert "--unconfined" in run(*command, cwd=tmp_path, status=1, preexec_fn=hide_landlock)
    assert not (tmp_path / "out").exists()
    assert "1 of 1 graded" in run(*command, "--unconfined", cwd=tmp_path, preexec_fn=hide_landlock)
