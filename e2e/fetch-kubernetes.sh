#!/usr/bin/env bash
# Usage: fetch-kubernetes.sh VERSION FOLDER SCRATCH
# Puts the programs of Kubernetes, and CoreDNS, into FOLDER. They come from conda-forge, or else from their makers.
# E2E_MIRROR is a URL that has the makers' files at HOST/PATH.
set -euo pipefail

kubernetes=$1 bin=$2 scratch=$3
coredns=1.11.1
programs=(kube-apiserver kube-controller-manager kube-scheduler kubelet kube-proxy kubectl)

if conda=$(command -v micromamba || command -v mamba || command -v conda); then
  "$conda" create --quiet --yes --prefix "$scratch/env" --override-channels --channel conda-forge \
    "kubernetes-"{server,node,client}"=$kubernetes" coredns
  for name in "${programs[@]}" coredns; do cp "$scratch/env/bin/$name" "$bin/"; done
  exit
fi

fail() {
  echo "$1. Try again, set E2E_MIRROR to a copy of such files, or install micromamba." >&2
  exit 1
}

# Downloads HOST/PATH into the scratch folder, and checks it against the sum that is published beside it.
download() {
  local url=${E2E_MIRROR:-https:/}/$1 file=$scratch/${1##*/} sum
  echo "downloading $1"
  curl -fsSL --retry 3 -o "$file" "$url" && sum=$(curl -fsSL --retry 3 "$url.sha256") || fail "$1 could not be downloaded"
  echo "${sum%% *}  $file" | sha256sum --check --status || fail "$1 does not match its checksum"
}

arch=$(go env GOARCH)
for name in "${programs[@]}"; do
  download "dl.k8s.io/release/v$kubernetes/bin/linux/$arch/$name"
  chmod +x "$scratch/$name"
  mv "$scratch/$name" "$bin/"
done
archive=coredns_${coredns}_linux_$arch.tgz
download "github.com/coredns/coredns/releases/download/v$coredns/$archive"
tar -xzf "$scratch/$archive" -C "$bin" --no-same-owner coredns
