#!/usr/bin/env bash
# Gradescope runs this once, as root. Everything goes under /opt: Gradescope's own harness needs the system
# Python as it is, and student code, which runs as another user, cannot enter root's home.
set -euo pipefail
PYTHON=3.14
PREFIX=/opt/eigengrade
SOURCE=/autograder/source

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends ca-certificates libseccomp2 python3-pip

umask 022
python3 -m pip install --no-cache-dir --upgrade --target "$PREFIX/uv" uv==0.14.1
export UV_PYTHON_INSTALL_DIR="$PREFIX/python" UV_NO_CACHE=1
"$PREFIX/uv/bin/uv" venv --clear --python "$PYTHON" "$PREFIX/venv"
"$PREFIX/uv/bin/uv" pip install --python "$PREFIX/venv" --compile-bytecode -r "$SOURCE/requirements.txt"

# Work that every submission would otherwise repeat: bytecode, and Matplotlib's list of fonts.
"$PREFIX/venv/bin/python" -m compileall -q "$SOURCE/lib"
PYTHONPATH="$SOURCE/lib" "$PREFIX/venv/bin/python" -c \
    "import matplotlib.pyplot, eigengrade.classroom.container, eigengrade.judge.judge, eigengrade.sandbox.warm"
chmod -R a+rX "$PREFIX"
