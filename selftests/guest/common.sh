# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Shared by the scripts that fetch, build and boot things for the tests.

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
mkdir -p "$top/build/kernels"
# Downloads and kernels. Checkouts can share them through a symbolic link.
cache=$(realpath "$top/build/kernels")
debian_kernels=$top/selftests/guest/kernels/debian
apt_state=$cache/apt apt_options=()
PATH=$PATH:/usr/sbin:/sbin
# shellcheck disable=SC2034
host_arch=$(uname -m | sed s/aarch64/arm64/)

# Apart from a command's own statuses, as with timeout(1) and env(1).
die() {
	echo "${0##*/}: $*" >&2
	exit 125
}

# Runs a command, and shows its output only if it fails.
quietly() {
	local output

	output=$("$@" 2>&1 </dev/null) && return
	echo "$output" >&2
	die "failed: $*"
}

# locked NAME COMMAND...: waits for other runs that work on NAME.
locked() {
	mkdir -p "${1%/*}"
	(flock 9 && "${@:2}" 9>&-) 9>"$1.lock"
}

# once DIR COMMAND...: runs COMMAND in an empty DIR, unless it has succeeded there before.
once() {
	[ -e "$1/.done" ] || locked "$1" fill "$@"
}

fill() {
	[ ! -e "$1/.done" ] || return 0
	rm -rf "$1"
	mkdir -p "$1"
	cd "$1" || die "cannot enter $1"
	"${@:2}"
	touch "$1/.done"
}

# Whether the selected guest's fragment turns an option on.
kernel_has() {
	grep -qsx "CONFIG_$1=y" "$fragment"
}

# select_guest ARCH KERNEL: sets what Debian and the toolchain call it, and where its parts are.
# shellcheck disable=SC2034
select_guest() {
	case $1 in
	x86_64) debian_arch=amd64 triplet=x86_64-linux-gnu image=arch/x86/boot/bzImage ;;
	arm64) debian_arch=arm64 triplet=aarch64-linux-gnu image=arch/arm64/boot/Image ;;
	arm) debian_arch=armhf triplet=arm-linux-gnueabihf image=arch/arm/boot/zImage ;;
	*) die "unknown architecture '$1': use x86_64, arm64 or arm" ;;
	esac
	arch=$1 fragment=$top/selftests/guest/kernels/$2.config
	read -r _ flavour kernel_suites < <(awk -v guest="$1-$2" '$1 == guest' "$debian_kernels") ||
		[ -e "$fragment" ] ||
		die "unknown kernel '$2': $1-$2 is not in $debian_kernels, and there is no $fragment"
	build_packages=(gcc libc6-dev make cmake ninja-build libcjson-dev libelf1 jq kmod xz-utils
		pkg-config libtrace{fs,event}-dev libnl-genl-3-dev libncurses-dev libjs-dygraphs)
	kernel=$cache/$1-$2 userland=$cache/$1-userland modules=$top/build/modules/$1-$2
	native=true programs=$top/build boot_image=$top/build/images/$1-$2
	if [ "$debian_arch" != "$(dpkg --print-architecture)" ]; then
		build_packages+=("gcc-${triplet//_/-}" "libc6-dev-$debian_arch-cross")
		native=false programs=$top/build/$1
	fi
	toolchain=(ARCH="$1" CROSS_COMPILE="$triplet-")
	# Another suite's kernel comes with the compiler that it was built with.
	[ -z "$kernel_suites" ] ||
		toolchain=(ARCH="$1" CROSS_COMPILE="$kernel/usr/bin/$triplet-" PAHOLE="$kernel/usr/bin/pahole")
	# Clang has kCFI from 16.
	if kernel_has CC_IS_CLANG; then
		build_packages+=({clang,lld,llvm}-16)
		toolchain+=(LLVM=-16)
	fi
}

# Prints those of the named Debian packages that the host lacks.
missing_packages() {
	local installed package

	installed=$(dpkg-query -W -f '${db:Status-Status}:${Package}:\n' "$@" 2>/dev/null) || true
	for package; do
		[[ $'\n'$installed == *$'\n'installed:$package:* ]] || echo "$package"
	done
}

install_packages() {
	local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -y --no-install-recommends
		-o DPkg::Lock::Timeout=300)

	mapfile -t missing < <(missing_packages "$@")
	[ ${#missing[@]} -gt 0 ] || return 0
	echo "Installing ${missing[*]}" >&2
	[ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
	! "${apt[@]}" install "${missing[@]}" &>/dev/null </dev/null || return 0
	# One unreachable source fails the update; the installation says whether that matters.
	"${apt[@]}" update &>/dev/null </dev/null || true
	quietly "${apt[@]}" install "${missing[@]}"
}

need_packages() {
	command -v dpkg-query >/dev/null || die "this needs Debian 12, whose packages it uses"
	[ -z "$(missing_packages "$@")" ] || locked "$cache/packages" install_packages "$@"
}

# apt with the host's sources but its own state, which also knows the guests' architectures.
private_apt() {
	"$1" -o Dir::State="$apt_state" -o Dir::State::status=/dev/null -o Dir::Cache="$apt_state" \
		-o Dir::Cache::pkgcache=pkgcache.bin -o APT::Sandbox::User="$(id -un)" \
		-oAPT::Architectures::={amd64,arm64,armhf} "${apt_options[@]}" "${@:2}"
}

update_lists() {
	mkdir -p "$apt_state/lists/partial"
	# Debian drops old kernels from its mirrors, so lists do not keep.
	[ -z "$(find "$apt_state" -maxdepth 1 -name updated -mmin -60)" ] || return 0
	private_apt apt-get update >"$apt_state/update.log" 2>&1 </dev/null || true
	private_apt apt-cache show busybox-static:arm64 >/dev/null 2>&1 ||
		die "cannot fetch Debian's package lists: $(cat "$apt_state/update.log")"
	touch "$apt_state/updated"
}

# dependencies PACKAGE PATTERN: the packages that PACKAGE depends on whose names match.
dependencies() {
	locked "$apt_state" update_lists
	private_apt apt-cache depends "$1" | sed -n 's/^ *|\?Depends: <\?\([^:>]*\).*/\1/p' |
		grep -- "$2" || die "Debian has no package $1 that depends on $2"
}

# Unpacks Debian packages into the current directory without installing them.
unpack() {
	local deb

	locked "$apt_state" update_lists
	quietly private_apt apt-get download "$@"
	for deb in *.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
}

# debian_sources deb|deb-src: those of the host's sources that are Debian's own.
debian_sources() {
	private_apt apt-get indextargets --format "$1 \$(REPO_URI) \$(RELEASE) \$(COMPONENT)" \
		'Origin: Debian' 'Created-By: Packages' | sort -u
}

# Turns private_apt to these suites of the host's Debian mirror. The first takes precedence.
use_suites() {
	local mirror keys=/usr/share/keyrings/debian-archive-keyring.gpg

	locked "$apt_state" update_lists
	mirror=$(debian_sources deb | awk '!found && $3 !~ /-/ { print $2; found = 1 }')
	[ -n "$mirror" ] || die "apt has no Debian mirror to fetch $1 from"
	apt_state=$cache/apt-$1
	apt_options=(-o Dir::Etc::SourceParts=/dev/null -o Dir::Etc::SourceList="$apt_state/sources.list"
		-o Dir::Etc::PreferencesParts=/dev/null -o APT::Default-Release="$1")
	mkdir -p "$apt_state"
	printf '%s main\n' "${@/#/deb [signed-by=$keys] $mirror }" >"$apt_state/sources.$$"
	mv "$apt_state/sources.$$" "$apt_state/sources.list"
}

# Unpacks the upstream files of a Debian source package into the current directory.
unpack_source() {
	local options=(-o Dir::State="$PWD/apt" -o Dir::Cache="$PWD/apt" -o Dir::Etc::SourceParts=-
		-o Dir::Etc::SourceList="$PWD/apt/sources.list")

	locked "$apt_state" update_lists
	mkdir -p apt/lists/partial
	debian_sources deb-src >apt/sources.list
	quietly private_apt apt-get "${options[@]}" update
	quietly private_apt apt-get "${options[@]}" source --download-only "$1"
	tar -xf "$1"_*.orig.tar.?z --strip-components=1
	rm -r apt "$1"_*
}
