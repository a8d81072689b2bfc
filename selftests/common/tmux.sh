# SPDX-License-Identifier: MIT
# shellcheck shell=sh
#
# For shell tests of what a terminal shows. Each test has its own tmux server.

term() {
	tmux -u -f /dev/null -S "$PWD/tmux" "$@"
}

# start COLUMNSxROWS COMMAND: in a shell that then leaves its status in the file "status".
start() {
	rm -f status
	term kill-session 2>/dev/null || true
	term start-server \; set -g exit-empty off \; set -g default-shell /bin/sh \; \
		new-session -d -x "${1%x*}" -y "${1#*x}" "export LC_ALL=C.UTF-8; unset NO_COLOR
		trap : INT; stty -g >before; $2; s=\$?; stty -g >after; echo \$s >status; sleep 600"
}

stop_terminal() {
	term kill-server 2>/dev/null || true
}

# Leaves the screen in the file "screen".
is_showing() {
	term capture-pane -p >screen && grep -qE -e "$1" screen
}

# shows PATTERN...: waits for each.
shows() {
	for pattern; do
		(eventually is_showing "$pattern") || fail "$(cat screen)"
	done
}

is_restored() {
	same "$(cat after)" "$(cat before)"
	eventually screen_is_normal
}

screen_is_normal() {
	[ "$(term display -p '#{alternate_on}#{cursor_flag}')" = 01 ]
}

# ends STATUS: and the terminal is as it was.
ends() {
	eventually test -s status
	same "$(cat status)" "$1"
	is_restored
}
