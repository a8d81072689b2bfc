#!/bin/sh
# SPDX-License-Identifier: MIT
# The module's tables of perf events.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

test_the_tables_match_the_database() {
	cli-pmu_names
	for table in pmu_names.inc pmu_products.inc; do
		cmp -s $table "$selftests/../kmod/$table" ||
			fail "kmod/$table is stale: run 'make pmu-names'"
	done
}

# perf looks a bare name up in every PMU, so one of ours could be taken for one of its own.
test_perf_can_parse_each_name_and_has_none_itself() {
	cli-pmu_names
	sed -n 's/^NAME("\([^"]*\)".*/\1/p' pmu_names.inc >names
	matches names '^gpu_active_cy$'
	grep -vE '^[a-z][a-z0-9_]*$' names >odd || true
	grep -xE 'cycles|instructions|branches|faults|cs|migrations|dummy|r[0-9a-f]+' names >>odd || true
	grep -xE 'event|block|slot|gpu|instance_mask|inexact|name|period|time' names >>odd || true
	is_empty odd
}

run_tests "$@"
