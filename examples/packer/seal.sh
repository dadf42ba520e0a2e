#!/bin/sh
# The last provisioner of a Packer build. ROOT is for trying it on a folder.
set -eu
root=${ROOT:-/}

# Clean first: "--configs network" deletes files with the names that netrender writes.
if [ "$root" = / ] && command -v cloud-init >/dev/null; then
  cloud-init clean --logs --configs network
fi
# Nothing is brought up, so Packer's connection stays.
netrender render "${CONFIG:-/tmp/network-config}" --root "$root" --write --replace --disable-cloud-init --strict
netrender doctor --root "$root"
