#!/bin/bash
# Usage: apt.sh PACKAGE...
# Installs those of Debian's packages that are missing, unless another ROS 1 than Debian's is sourced.
set -euo pipefail

[ "${ROS_DISTRO:-Debian}" != Debian ] && command -v roslaunch >/dev/null && exit

missing=()
for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
done
[ ${#missing[@]} = 0 ] && exit

if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get. Install ROS 1, source it, and run make again." >&2
    exit 1
fi
as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
echo "Installing from Debian: ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
