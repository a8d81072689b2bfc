# SPDX-License-Identifier: MIT
# shellcheck shell=sh

# Writes the capture "run". A number stands for a sample of 1 ms with that many cycles.
make_run() {
	for word; do
		case $word in
		*[!0-9]*) set -- "$@" "$word" ;;
		*) set -- "$@" "1 on GPUActiveCy=$word" ;;
		esac
		shift
	done
	cli-make_capture -e GPUActiveCy,TilerUtil "$@" >run
}
