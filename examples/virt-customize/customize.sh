#!/bin/sh
# Puts a network config into a disk image without mounting it.
#
#   customize.sh CONFIG DISTRO IMAGE
set -eu
files=$(mktemp -d)
trap 'rm -rf "$files"' EXIT

# The image cannot be probed from outside, so name its distro.
netrender render "$1" --distro "$2" --disable-cloud-init --strict --out "$files"

# --copy-in keeps the owner, and NetworkManager ignores a profile that is not
# root's. It also replaces a shared file, such as resolv.conf, as a whole.
paths=$(cd "$files" && find etc | sed "s|.*|'/&'|" | tr '\n' ' ')
virt-customize --add "$3" --copy-in "$files/etc:/" --run-command "chown 0:0 $paths" --selinux-relabel
