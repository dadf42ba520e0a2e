#!/bin/sh
# Bakes a network config into a mounted image or a chroot.
#
#   bake.sh CONFIG ROOT
set -eu

# The back end is found by probing ROOT. --replace moves aside the installer's
# files for the same links, and --disable-cloud-init keeps cloud-init from
# writing over the result at the first boot.
netrender render "$1" --root "$2" --write --replace --disable-cloud-init
netrender doctor --root "$2"
