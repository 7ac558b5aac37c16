#!/bin/bash
# Usage: isolated.sh COMMAND...
# Runs a command with build/.ros2/ sourced, in a network namespace that has only loopback where one can be made.
# Either way, scripts/launching.py keeps discovery on this machine.
source "$(dirname "$0")/../../build/.ros2/setup.bash" || exit
# It gets shared memory of its own too: what killed nodes leave there holds up Fast DDS's discovery.
apart=(unshare --map-root-user --net --mount sh -c 'ip link set lo up && mount -t tmpfs shm /dev/shm && exec "$@"' sh)
if "${apart[@]}" true 2>/dev/null; then
    exec "${apart[@]}" "$@"
fi
exec "$@"
