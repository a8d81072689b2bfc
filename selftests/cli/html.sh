#!/bin/sh
# SPDX-License-Identifier: MIT
# report --html, as headless Chromium shows it. Any request or error in a page fails its test.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

STEADY='1 on MaliGPUActiveCy=100000'

# browse PAGE STEP...: leaves the values in "seen".
browse() {
	command -v chromium >/dev/null || skip "no chromium on PATH"
	node "$selftests/cli/browser.js" "$@" >seen
}

# data PAGE: leaves its JSON in "data".
data() {
	sed -n 's/^<script id="data" type="application.json">//p' "$1" >data
}

repeat() {
	yes "$2" | head -n "$1"
}

# Steady at 100 million cycles a second, but for a peak at 12.345 s and a trough at 13.346 s.
long_capture() {
	{
		repeat 2000 "$STEADY"
		repeat 1000 '1 failed'
		repeat 1000 "$STEADY"
		repeat 1000 '1 off'
		echo '50 on MaliGPUActiveCy=5000000'
		repeat 7295 "$STEADY"
		echo '1 on MaliGPUActiveCy=700000'
		repeat 1000 "$STEADY"
		echo '1 on MaliGPUActiveCy=20000'
		repeat 653 "$STEADY"
	} | xargs -d '\n' -s 1000000 -x cli-make_capture
}

test_thinning_keeps_peaks_and_zoom_is_shared() {
	long_capture | hwcpc report - --html -o page.html
	# inkAt() gives the highest ink at a time, as a value; null if there is only shading.
	browse page.html '
		var graph = allCharts[0].graph, keys = allCharts[0].keys;
		var drawn = () => allCharts.filter(chart => chart.graph);
		var windows = () => drawn().slice(0, 2).map(chart => chart.graph.xAxisRange());
		var { width, height } = graph.hidden_, area = graph.getArea();
		var { data } = graph.hidden_ctx_.getImageData(0, 0, width, height);
		var inkAt = time => {
			for (let y = 0; y < area.h; y++) {
				const at = 4 * (y * width + Math.round(graph.toDomXCoord(time)));

				if (data[at + 3] > 40 && data[at + 2] - data[at] > 60)
					return graph.toDataYCoord(y);
			}
			return null;
		};
		({ drawn: drawn().length, charts: allCharts.length, text: document.body.innerText,
		   tops: [2.6, 5.02, 8.1, 12.345].map(inkAt), total: keys[0].lastChild.textContent,
		   widths: [byId("timeline").querySelector("canvas").width, width],
		   trough: rangeOver(allCharts[0].columns[0], [bucketAt(report.sources[0], 13),
							       bucketAt(report.sources[0], 14)]) })' \
		drag:900,700,1100,700 'windows()' drag:900,700,800,700,shift 'windows()' \
		'keys[0].lastChild.textContent' 'byId("zoom-all").click(), windows()' \
		'byId("search").focus()' type:extbusrdby \
		'[...document.querySelectorAll(".chart:not([hidden]) .key:not([hidden])")].map(key => key.title)' \
		'drawn().some(chart => !chart.element.hidden)'
	holds seen '.[0] | .drawn > 1 and .drawn < 10 and .charts > 50 and .widths[0] == .widths[1]'
	holds seen '.[0].tops | .[0] == null and (.[1:3] | all(. > 8e7 and . < 1.2e8)) and .[3] > 6.8e8'
	holds seen '.[0].trough | map(. / 1e4 | round) == [2000, 9992, 10000]'
	holds seen '.[0].total == "1,200,520,000 cycles"'
	jq -r '.[0].text' seen >text
	matches text 'lowest and highest of every [0-9]+ samples.*--from and --to'
	for words in 'Failed: no values' 'Powered off' Stretched Reading Mali-G610 'GPU Front-end'; do
		has text "$words"
	done
	holds seen '.[1] | .[0] == .[1] and .[0][0] > 7 and .[0][1] < 12'
	holds seen '.[2][0] == .[2][1] and .[2][0][0] > .[1][0][0] + 0.2'
	holds seen '.[3] == "100M cycles/s" and .[4] == [[0, 14], [0, 14]]'
	holds seen '.[6] | length > 0 and all(test("ExtBusRdBy"))'
	holds seen '.[7]'
}

test_names_stay_text() {
	script='</script><script>alert(1)</script>' image='</pre><img src=x onerror=alert(1)>&lt;'
	cli-make_capture -t "$image" "@0 job_begin 7 1 1 $script" '@100 mark 7 7 0 <!--<script>' \
		"@200 region_begin 7 7 0 $image" "$(printf '@300 mark 7 7 0 a\377b')" '4 busy' \
		'@0 job_end 7 1 1' "@0 region_end 7 7 0 $image" '1 busy' >'<b>.hwcpc'
	hwcpc report '<b>.hwcpc' --html -e 'script=MaliGPUActiveCy/2' -o page.html
	browse page.html '[...document.querySelectorAll("#timeline .label")].map(e => e.textContent)' \
		'[document.scripts.length, document.images.length, document.title]' \
		'byId("summary").textContent' \
		'var { top: y } = byId("timeline").getBoundingClientRect();
		 document.querySelector(".plot").dispatchEvent(
			new PointerEvent("pointermove", { clientX: 700, clientY: y + 8 }));
		 byId("tip").textContent' dark 'allCharts[0].graph.getColors()[0]'
	same "$(jq -r '.[0][:3][]' seen)" "$(printf '%s\n' "$script (7)" "$image" '<!--<script>')"
	holds seen '.[0][3] == "a\ufffdb" and .[1] == [2, 0, "<b>.hwcpc · Mali-G610"]'
	holds seen ".[2] | contains(\"Why$image\") and contains(\"ended early: $image\")"
	holds seen ".[3] == \"$script (7)\\n1 job at 0s, for 4 ms\" and .[4] == \"#5ca4ff\""
	has page.html "default-src 'none'; script-src 'sha256-"
	has page.html 'Dan Vanderkam'
}

test_adreno_and_cpu() {
	cli-make_adreno | hwcpc report - --html -o page.html
	browse page.html 'byId("timeline").innerText' 'byId("search").focus()' type:cpucycles \
		'allCharts.find(chart => !chart.element.hidden).graph.getValue(0, 1)[1]'
	holds seen '.[0] | test("game .12.\\s+600 jobs\\s+frame\\s+300 marks\\s+Inexact")'
	holds seen '.[2] | round == 300000'
}

test_only_counts_become_rates() {
	cli-make_capture '1 busy' | hwcpc report - --html -o page.html \
		-e MaliGPUActiveCy,MaliExtBusRdBy,MaliExtBusRdBPS,MaliALUUtil,MaliConfigCoreCount \
		-e 'floor=max(0, MaliGPUActiveCy - MaliTilerActiveCy),each=MaliExtBusRdBy/MaliFragWarp'
	data page.html
	holds data '[.sources[0].columns[].isCount] == [true, true, false, false, false, true, false]'
}

test_range_interval_and_cores() {
	cli-make_capture '@0 job_begin 7 1 1 game' "$STEADY" '@500 mark 7 7 0 early' "$STEADY" \
		"$STEADY" "$STEADY" "$STEADY" "$STEADY" "$STEADY" '@0 job_end 7 1 1' "$STEADY" >in
	hwcpc report in --html --from 2ms --to 6ms -I 2ms --per-core -e MaliFragWarp >page.html
	data page.html
	holds data '.sources[0] | .begin == 2e6 and .lengths == [2e6, 2e6]'
	holds data '[.sources[0].columns[].core] == [0, 2, 16, 18]'
	holds data '.lanes == [{noun: "job", name: "game", pid: 7, slices: [[0, 7e6]]}]'
}

test_many_jobs_are_merged_and_all_counted() {
	cli-make_capture -e MaliGPUActiveCy -n 100000 '@0 job_begin 7 1 1 game' '@300 job_end 7 1 1' \
		'@400 job_begin 8 1 1 ui' '@500 job_end 8 1 1' "$STEADY" |
		hwcpc report - --html -o page.html
	data page.html
	holds data '[.lanes[].slices | map(.[2] // 1) | add] == [100000, 100000]'
	holds data '[.lanes[].slices | map(.[3] // .[1]) | max] == [300000, 100000]'
	holds data '.eventGrain > 0 and ([.lanes[].slices[]] | length) <= 32768'
}

test_refusals() {
	cli-make_capture "$STEADY" >in
	refuses 2 'choose one' hwcpc report in --html --json
	refuses 2 'choose one' hwcpc report in --html --by job
	refuses 1 'is not overwritten' hwcpc report in --html -o in
	refuses 1 'cannot write' hwcpc report in --html -o /dev/full
}

run_tests "$@"
