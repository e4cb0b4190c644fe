#!/usr/bin/env bash
# Usage: as-root.sh [NAME=VALUE]... PROGRAM [ARGUMENT]...
# Runs a program as root, with what the test cluster needs.
set -euo pipefail

command=(env "$@")
# Under systemd, a login's cgroup lacks the cpuset controller, and the kubelet does not start without it.
if [ -d /run/systemd/system ] && [ -f /sys/fs/cgroup/cgroup.controllers ]; then
  command=(systemd-run --quiet --scope --property Delegate=yes "${command[@]}")
fi
[ "$(id -u)" = 0 ] || command=(sudo "${command[@]}")
exec "${command[@]}"
