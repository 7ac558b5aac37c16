#!/bin/bash
# Builds this checkout as a catkin package into .catkin/, on the Python of .venv. Only a failure prints.
set -euo pipefail
cd "$(dirname "$0")/.."
export ROS_VERSION=1

build() {
    [ -e .catkin/build/Makefile ] || cmake -S . -B .catkin/build -DCATKIN_ENABLE_TESTING=OFF \
        -DCATKIN_DEVEL_PREFIX="$PWD/.catkin/devel" -DCMAKE_INSTALL_PREFIX="$PWD/.catkin/install" \
        -DPYTHON_EXECUTABLE="$PWD/.venv/bin/python" || return
    cmake --build .catkin/build --parallel "$(nproc)"
}

mkdir -p .catkin
build >.catkin/build.log 2>&1 || { cat .catkin/build.log >&2; exit 1; }
