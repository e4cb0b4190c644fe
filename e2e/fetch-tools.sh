#!/usr/bin/env bash
# Unpacks the programs of the test cluster into a cache folder and prints that folder.
# Nothing is installed, so a contributor's own container runtime is left alone.
set -euo pipefail

kubernetes=${E2E_KUBERNETES:-1.34.3}
here=$(dirname "$0")
# With the scripts' checksum in the name, a changed list is fetched anew, and another checkout keeps its own programs.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/staged-installer/tools-$kubernetes-$(cat "$0" "$here/fetch-kubernetes.sh" | sha256sum | cut -c 1-8)
debs=(busybox-static conntrack containerd containernetworking-plugins docker-registry etcd-server iproute2 iptables runc tini
  libbpf1 libbsd0 libelf1 libip4tc2 libip6tc2 libmnl0 libnetfilter-conntrack3 libnfnetlink0 libnftnl11 libseccomp2 libxtables12)

fetch_debs() {
  # A private copy of the package lists keeps the machine's own as they are.
  mkdir -p "$1/lists/partial"
  local apt=(apt-get -qq -o "Dir::State::Lists=$1/lists" -o "Dir::Cache=$1" -o APT::Sandbox::User=root)
  "${apt[@]}" update
  (cd "$1" && "${apt[@]}" download "${debs[@]}")
  for deb in "$1"/*.deb; do dpkg-deb --extract "$deb" "$tools/root"; done
  for name in iptables{,-save,-restore} ip6tables{,-save,-restore}; do
    ln -sf ../root/usr/sbin/xtables-nft-multi "$tools/bin/$name"
  done
  for name in busybox conntrack containerd containerd-shim-runc-v2 ctr docker-registry etcd ip runc tini-static; do
    ln -sfr "$(find "$tools/root" -type f -path "*bin/$name" | head -n 1)" "$tools/bin/$name"
  done
}

if [ ! -f "$tools/stamp" ]; then
  echo "fetching the test cluster's programs into $tools" >&2
  rm -rf "$tools"
  mkdir -p "$tools"/{bin,download}
  fetch_debs "$tools/download" >&2
  "$here/fetch-kubernetes.sh" "$kubernetes" "$tools/bin" "$tools/download" >&2
  rm -rf "$tools/download"
  touch "$tools/stamp"
fi
echo "$tools"
