#!/bin/bash
# Usage: isolated.sh COMMAND...
# Runs a command with build/.ros2/ sourced, in a network namespace that has only loopback where one can be made.
# Either way, scripts/launching.py keeps discovery on this machine.
source "$(dirname "$0")/../../build/.ros2/setup.bash" || exit
if unshare --map-root-user --net ip link set lo up 2>/dev/null; then
    exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
exec "$@"
