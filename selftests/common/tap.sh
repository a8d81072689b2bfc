# SPDX-License-Identifier: MIT
# shellcheck shell=sh
#
# For shell tests. Each function named test_NAME is a test, and run_tests runs them all, or those
# that it is given. A test runs in an empty directory, and fails at the first command that does.

selftests=$(cd "$(dirname "$0")/.." && pwd)
PATH=$PATH:$(dirname "$(command -v hwcpc)")/selftests
SKIP=77

fail() {
	printf '%s\n' "$*"
	exit 1
}

skip() {
	printf '%s\n' "$*"
	exit $SKIP
}

# exits STATUS COMMAND...: leaves what it printed in the files "out" and "err".
exits() {
	wanted=$1 status=0
	shift
	"$@" >out 2>err || status=$?
	[ "$status" = "$wanted" ] || fail "$*: status $status, not $wanted: $(cat err)"
}

# refuses STATUS TEXT COMMAND...: it prints one line, which holds TEXT, on standard error.
refuses() {
	wanted=$1 cause=$2
	shift 2
	exits "$wanted" "$@"
	has err "$cause"
	same "$(wc -l <err)" 1
}

same() {
	[ "$1" = "$2" ] || fail "got '$1', not '$2'"
}

# has FILE TEXT, and so on
has() {
	grep -qF -e "$2" "$1" || fail "no '$2' in $1: $(head -c 2000 "$1")"
}

lacks() {
	! grep -qF -e "$2" "$1" || fail "'$2' is in $1: $(head -c 2000 "$1")"
}

matches() {
	grep -qE -e "$2" "$1" || fail "nothing matches '$2' in $1: $(head -c 2000 "$1")"
}

is_empty() {
	[ ! -s "$1" ] || fail "$1 is not empty: $(head -c 2000 "$1")"
}

# holds FILE EXPRESSION: jq finds it true.
holds() {
	[ "$(jq "$2" "$1")" = true ] || fail "not true: $2: $(jq -c . "$1" | head -c 2000)"
}

# eventually COMMAND...: waits, for a minute or more, until it succeeds.
eventually() {
	tries=600
	until "$@"; do
		tries=$((tries - 1))
		[ $tries -gt 0 ] || fail "never came true: $*"
		sleep 0.1
	done
}

need_oracle() {
	# shellcheck disable=SC2034
	oracle=$(cd "$selftests/.." && cd "${HWCPC_ORACLE:-../shared/oracle/mali}" 2>/dev/null &&
		pwd) || skip "no reference answers: HWCPC_ORACLE names their directory"
}

run_tests() {
	# shellcheck disable=SC2046
	[ $# -gt 0 ] || set -- $(sed -n 's/^test_\([a-z0-9_]*\)() {$/\1/p' "$0")
	scratch=$(mktemp -d) number=0 result=0
	trap 'rm -rf "$scratch"' EXIT
	echo "1..$#"
	for name; do
		number=$((number + 1))
		mkdir "$scratch/test"
		(
			set -eu
			cd "$scratch/test"
			"test_$name"
		) >"$scratch/log" 2>&1 </dev/null
		case $? in
		0) echo "ok $number $name" ;;
		"$SKIP") echo "ok $number $name # SKIP $(tail -n 1 "$scratch/log")" ;;
		*)
			sed 's/^/# /' "$scratch/log"
			echo "not ok $number $name"
			result=1
			;;
		esac
		rm -rf "$scratch/test"
	done
	return $result
}
