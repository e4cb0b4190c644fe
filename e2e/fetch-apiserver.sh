#!/usr/bin/env bash
# Prints a folder that holds etcd and kube-apiserver. If there is none, it fetches them into a cache folder.
set -euo pipefail

kubernetes=${E2E_KUBERNETES:-1.34.3}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/staged-installer
own=$cache/apiserver-$kubernetes

has_programs() { [ -x "$1/etcd" ] && [ -x "$1/kube-apiserver" ]; }

fail() {
  echo "$1. Install micromamba, or set KUBEBUILDER_ASSETS to a folder that holds etcd and kube-apiserver." >&2
  exit 1
}

# Prints the folder, under $1, that it has put the programs in.
download() {
  local conda
  if conda=$(command -v micromamba || command -v mamba || command -v conda); then
    "$conda" create --quiet --yes --prefix "$1/env" --override-channels --channel conda-forge \
      "kubernetes-server=$kubernetes" etcd >&2 && echo "$1/env/bin"
  else
    # These builds exist for only some patch versions.
    go run sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.0 use "${kubernetes%.*}.x" --bin-dir "$1" -p path
  fi
}

if [ -n "${KUBEBUILDER_ASSETS:-}" ]; then
  has_programs "$KUBEBUILDER_ASSETS" || fail "$KUBEBUILDER_ASSETS lacks a program"
  echo "$KUBEBUILDER_ASSETS"
  exit
fi
# fetch-tools.sh writes its stamp last.
for tools in "$cache/tools-$kubernetes"-*; do
  if [ -f "$tools/stamp" ] && has_programs "$tools/bin"; then
    echo "$tools/bin"
    exit
  fi
done
if ! has_programs "$own"; then
  echo "fetching etcd and kube-apiserver into $own" >&2
  mkdir -p "$own"
  scratch=$(mktemp -d "$own/download.XXXXXX")
  trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
  from=$(download "$scratch") || fail "The download failed"
  # Test binaries may run this side by side, so each program appears whole, by a rename.
  cp "$from/etcd" "$from/kube-apiserver" "$scratch/"
  mv -f "$scratch/etcd" "$scratch/kube-apiserver" "$own/"
fi
echo "$own"
