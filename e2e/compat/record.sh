#!/usr/bin/env bash
# Builds a released commit, and lets its binary write the fixtures in testdata/released/COMMIT.
# That binary then runs the tests too, so they ask nothing of later code that the release did not do.
set -euo pipefail
[ $# = 1 ] || { echo "usage: $0 COMMIT" >&2; exit 2; }
cd "$(dirname "$0")/../.."

commit=$(git rev-parse --verify "$1^{commit}")
checkout=$(mktemp -d)
trap 'rm -rf "$checkout"' EXIT
git archive "$commit" | tar -x -C "$checkout"
make -C "$checkout" build COMMIT="$commit"
go test -count=1 -parallel 12 ./e2e/compat -installer "$checkout/bin/installer" -record "${commit:0:7}"
