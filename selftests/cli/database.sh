#!/bin/sh
# SPDX-License-Identifier: MIT
# A user's directory of database files.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

export HWCPC_DB=db

# put FILE JSON
put() {
	mkdir -p db/text
	printf '%s\n' "$2" >"db/$1"
}

new_product='"products": [{"design": "G710", "ids": ["0xa00f0000"], "names": ["Mali-G619"]}]'

test_a_capture_of_an_unknown_gpu_decodes_by_name() {
	HWCPC_DB='' cli-make_capture -g 0xa00f0000 '1 on fe.4=70' >run
	refuses 1 "no counter 'GPUActiveCy'" env HWCPC_DB= hwcpc report run -e GPUActiveCy
	put new.json "{$new_product}"
	exits 0 hwcpc report --json run -e GPUActiveCy,GpuCycles
	holds out '.product == "Mali-G619" and .totals == {MaliGPUActiveCy: 70, GpuCycles: 70}'
	exits 0 hwcpc gpus --json
	holds out 'map(select(.frontend)) | length == 33'
}

test_a_product_has_its_own_counters_and_the_others_keep_theirs() {
	put new.json "{$new_product"', "counters": [{"name": "GPUActiveCy", "title": "Moved",
		"unit": "cycles", "source": "MOVED", "slot": "fe.63"}]}'
	exits 0 hwcpc list --gpu G619 --json
	holds out '(.counters | length) == 267 and (.counters[0] | .index == 63 and .stable_id == 6)'
	exits 0 hwcpc list --gpu G610 --json
	holds out '.counters[0].index == 4'
}

test_a_product_replaces_the_one_of_its_name() {
	put fix.json '{"products": [{"design": "G78", "ids": ["0xa007"], "names": ["Mali-G610"]}]}'
	exits 0 hwcpc gpus --json
	holds out 'map(select(.frontend)) | length == 32 and
		(.[] | select(.product == "Mali-G610").frontend) == "jm"'
	exits 0 hwcpc explain JS0_ACTIVE --gpu 0xa867
	exits 0 hwcpc explain GPUActiveCy --gpu G710
}

test_a_family_of_its_own() {
	put family.json '{"designs": [{"name": "N", "architecture": "New", "slots": 64}],
		"products": [{"design": "N", "ids": ["0xa00f"], "names": ["N1"]}], "files": ["n.json"]}'
	put n.json '{"counters": [{"name": "Ticks", "title": "T", "unit": "u", "source": "S",
		"slot": {"N": "fe.9"}}]}'
	exits 0 hwcpc list --gpu N1 --json
	holds out '[.counters[].machine_name] == ["Ticks"]'
	refuses 1 "no counter 'Ticks'" hwcpc explain Ticks --gpu G610
}

test_a_copy_of_the_built_in_files_replaces_them() {
	cp -r "$selftests/../db" db
	HWCPC_DB='' hwcpc list --gpu G610 --json >expected
	hwcpc list --gpu G610 --json | cmp - expected
	sed -i 's/"title": "Pixels"/"title": "Dots"/' db/mali-pixels.json
	exits 0 hwcpc explain Dots --gpu G610
}

test_counters_presets_and_prose_for_every_gpu_stay_text() {
	put mine.json '{"section": "Mine", "counters": [{"name": "Half", "title": "a|<b>\u001b",
		"unit": "u", "equation": "GPUActiveCy / 2"}]}'
	put presets.json '{"presets": {"overview": ["Half"]}}'
	put text/mine.json '{"counters": {"Half": {"G710": "Mine.", "*": "Other."}, "MaliGPUPix": "X."}}'
	exits 0 hwcpc list --gpu G610 --format markdown
	has out '| Half | a\|\<b\>\x1b | u | GPUActiveCy / 2 | Mine. |'
	matches out '^\| MaliGPUPix .* X\. \|$'
	cli-make_capture '1 on GPUActiveCy=10' >run
	exits 0 hwcpc report --json run -e overview
	holds out '.totals == {Half: 5}'
}

test_a_file_is_read_as_editors_save_it() {
	mkdir db
	printf '\357\273\277{\r\n%s\r\n}\r\n' "$new_product" >'db/My GPU.JSON'
	printf '\0\5' >'db/._My GPU.JSON'
	exits 0 hwcpc list --gpu G619
	printf '{}' | iconv -t UTF-16 >db/wide.json
	refuses 1 'save it as UTF-8' hwcpc gpus
}

test_a_name_that_no_list_could_hold_is_refused() {
	for name in '' 'a,b' 'a=b' 'a*' ' a' 'a\n'; do
		put a.json '{"title": "T", "unit": "u", "equation": "1", "counters": [{"name": "'"$name"'"}]}'
		refuses 1 'a name cannot be empty' hwcpc list --gpu G610
	done
	put a.json '{"title": "T", "unit": "u", "equation": "1", "counters": [{"name": "2d-load (a)"}]}'
	cli-make_capture '1 on' >run
	exits 0 hwcpc report --json run -e '2d-load (a)'
	holds out '.totals == {"2d-load (a)": 1}'
	put adreno-a.json '{"counters": [{"block": "SP", "countables": {"SP a, b": "9 9 9 9"}}]}'
	refuses 1 "names a counter 'SP_A,_B'" hwcpc list --gpu Adreno-740
	rm db/adreno-a.json
	exits 0 hwcpc list --gpu Adreno-740
}

test_faults_are_placed() {
	refuses 1 'database directory db: No such file' hwcpc gpus
	put a.json "$(printf '{"products":\n  [1,,]}')"
	refuses 1 'db/a.json:2:6: not valid JSON' hwcpc gpus
	put a.json '{"product": []}'
	refuses 1 'db/a.json has no "products"' hwcpc gpus
	put a.json '{"products": [{"design": "G7100", "ids": ["1"], "names": ["N"]}]}'
	refuses 1 "db/a.json: product 1: there is no design 'G7100'; did you mean G710" hwcpc gpus
	put a.json '{"counters": [{"name": "A", "equaton": "1"}]}'
	refuses 1 'db/a.json: A: "equaton" is not a field of a counter; did you mean equation' \
		hwcpc list --gpu G610
	put a.json '{"title": "T", "unit": "u",
		"counters": [{"name": "A", "equation": "B"}, {"name": "B", "equation": "2 * A"}]}'
	refuses 1 'the equation of B, character 5: A depends on itself' hwcpc list --gpu G610
	rm db/a.json
	put text/a.json '{"counters": {"A": 1}}'
	refuses 1 'db/text/a.json: A: its text must be a string' hwcpc explain Quad --gpu G610
}

test_limits() {
	put text/a.json "$(jq -n '{glossary: ([range(1001) | {key: "t\(.)", value: "T."}] |
		from_entries)}')"
	refuses 1 'more than 1000 entries of "glossary"' hwcpc explain t1 --gpu G610
	put a.json "$(printf '%033d' 0 | tr 0 '[')"
	refuses 1 'db/a.json:1:33: nested more than 32 deep' hwcpc gpus
	truncate -s 2M db/a.json
	refuses 1 'larger than 1048576 bytes' hwcpc gpus
	rm db/a.json
	mkfifo db/a.json
	refuses 1 'not a regular file' hwcpc gpus
	rm db/a.json
	jq -nc '{title: "T", unit: "u", equation: "1", counters: [range(9000) | {name: "c\(.)"}]}' \
		>db/a.json
	refuses 1 'more than 8192 counters' hwcpc list --gpu G610
	jq -n '{presets: ([range(65) | {key: "p\(.)", value: []}] | from_entries)}' >db/a.json
	refuses 1 'more than 64 presets' hwcpc gpus
	for number in $(seq 128); do
		put "$number.json" '{}'
	done
	refuses 1 'more than 128 files' hwcpc gpus
}

run_tests "$@"
