#!/usr/bin/env bash
# Says, before anything is built, if this machine cannot run the test cluster.
# With the argument "root" it also tries the rights that the cluster needs.
set -euo pipefail

refuse() {
  cat >&2 <<EOF
The test cluster cannot run here: $1.
These work without it:
  make build       the installer, in bin/, for any cluster of yours
  make test-unit   the unit and API-server tests
EOF
  exit 1
}

system=$(uname -s)
[ "$system" = Linux ] || refuse "it needs Linux, and this is $system"
command -v apt-get >/dev/null || refuse "its programs come from the packages of Debian or Ubuntu, and there is no apt-get"
[ "${1:-}" = root ] || exit 0
[ "$(id -u)" = 0 ] || command -v sudo >/dev/null || refuse "it needs root, and there is no sudo"
"${0%/*}/as-root.sh" unshare --mount --net --pid --fork true ||
  refuse "it needs root with the right to make namespaces, which most containers lack"
