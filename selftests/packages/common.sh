# SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2034
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

top=${selftests%/*}
debs=$top/build/deb
version=$(sed -n 's/^Version: //p' "$debs"/*.changes)
unset MAKEFLAGS MFLAGS MAKELEVEL
