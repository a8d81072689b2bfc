# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2207
#
# Completion for bash, and for zsh through bashcompinit. Every word comes from the command itself.
# The functions see the variables of _hwcpc().

# _hwcpc_offer [PREFIX]: the lines of standard input that continue the word.
_hwcpc_offer() {
	local line

	while read -r line; do
		[[ ${1-}$line != "$word"* ]] || COMPREPLY+=("${1-}$line")
	done
}

# The value of a field, from each line of JSON that has it.
_hwcpc_field() {
	sed -n "s/.*\"$1\": \"\([A-Za-z0-9_.-]*\)\".*/\1/p"
}

# Those of the GPU that the line names, or of its capture, or of this machine's; and the portable.
_hwcpc_counters() {
	local gpu=0 view i name

	for ((i = 2; i < ${#COMP_WORDS[@]}; i++)); do
		name=${COMP_WORDS[i]/#\~\//$HOME/}
		if [[ ${COMP_WORDS[i - 1]} == --gpu ]]; then
			gpu=$name
			[[ $gpu != = ]] || gpu=${COMP_WORDS[i + 1]}
		elif [[ -f $name && $help != *--gpu* ]]; then
			name=$(head -c 65536 <"$name" | "$hwcpc" report --json - | _hwcpc_field product)
			gpu=${name:-$gpu}
		fi
	done
	for view in semantic portable; do
		"$hwcpc" list --json --gpu "$gpu" --view $view
	done | _hwcpc_field machine_name
} 2>/dev/null

# _hwcpc_value ARGUMENT HELP...: what an option takes.
_hwcpc_value() {
	case $1 in
	NAMES | NAME=*) _hwcpc_offer "${word%"${word##*,}"}" < <(_hwcpc_counters) ;;
	GPU) _hwcpc_offer < <("$hwcpc" gpus | grep -oE '[A-Z][a-z]+-[A-Za-z0-9-]+') ;;
	FORMAT | VIEW | WHAT)
		# The help lists the choices, as in "text (default), json or markdown".
		_hwcpc_offer < <(sed 's/ *([^)]*)*//g; s/ or /,/g' <<<"$2" | tr , '\n' | sed 's/.* //')
		;;
	esac
}

_hwcpc() {
	local hwcpc=${COMP_WORDS[0]/#\~\//$HOME/} word=${COMP_WORDS[COMP_CWORD]}
	local option=${COMP_WORDS[COMP_CWORD - 1]} help argument text i

	COMPREPLY=()
	if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
		_hwcpc_offer < <("$hwcpc" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
		return
	fi
	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		! declare -f _command_offset >/dev/null || _command_offset $((i + 1))
		return
	done
	# Bash splits --name=value into three words.
	if [[ $word == = ]]; then
		word=
	elif [[ $option == = ]]; then
		option=${COMP_WORDS[COMP_CWORD - 2]}
	fi

	help=$("$hwcpc" "${COMP_WORDS[1]}" --help 2>/dev/null)
	read -r argument text < <(awk -v option="$option" '/^ +-/ {
		named = $1 == option "," || $1 == option || $1 ~ /,$/ && $2 == option
		if (named && sub(/^ +(-., )?--[^ ]+ /, "") && !/^ /) print
	}' <<<"$help")
	if [[ $argument ]]; then
		_hwcpc_value "$argument" "$text"
	elif [[ $word == -* ]]; then
		_hwcpc_offer < <(sed -n 's/^ *\(-., \)*\(--[a-z-]*\) .*/\2/p' <<<"$help")
	elif [[ ${COMP_WORDS[1]} == explain ]]; then
		_hwcpc_value NAMES
	fi
	return 0
}

# Where nothing is offered, the shell completes the names of files.
complete -o default -F _hwcpc hwcpc
