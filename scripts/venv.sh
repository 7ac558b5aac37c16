#!/bin/bash
# Usage: venv.sh PYTHON FOLDER PIP_ARGUMENT...
# Makes FOLDER a virtual environment that sees PYTHON's ROS packages, and installs into it, at the versions of
# requirements.lock. It does so again only when that file or pyproject.toml has changed.
set -euo pipefail
python=$1 folder=$2 root=$(dirname "$0")/..
shift 2

done_mark=$folder/.installed-$({ echo "$*"; cat "$root/pyproject.toml" "$root/requirements.lock"; } | sha256sum | cut -c-16)
[ -e "$done_mark" ] && exit

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "facs_au needs Python 3.11 or newer, and $python is $("$python" -V); see docs/ros.md" >&2
    exit 1
fi
[ -x "$folder/bin/pip" ] || "$python" -m venv --system-site-packages "$folder"
echo "Installing $* into $folder"
# A sourced workspace on PYTHONPATH would pass for installed packages.
env -u PYTHONPATH "$folder/bin/python" -m pip install --quiet --constraint "$root/requirements.lock" "$@"
touch "$done_mark"
