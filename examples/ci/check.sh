#!/bin/sh
# A CI job: fails if a change alters any distro's files without their records.
# After a change that is meant, run "netrender golden DIR --update" and commit.
#
#   check.sh DIR
set -eu
netrender golden "$1" --junit golden.xml
