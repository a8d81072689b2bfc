# SPDX-License-Identifier: MIT
#
# Reads a suite's output. Prints a line for each test program, with its skips and failures, and
# appends the counts to the file "totals".

function show_output(    i) {
	for (i = lines > 200 ? lines - 200 : 0; i < lines; i++)
		print "    " output[i]
	lines = 0
}

function fail(reason) {
	show_output()
	print "FAIL " suite ": " reason
	failed++
}

function begin_test() {
	test = $2
	planned = -1
	passed = failed = skipped = lines = 0
}

function end_test(seconds) {
	printf "%-14s %-28s %4d ok %3d not ok %3d skipped %4d s\n", suite, test, passed, failed,
	       skipped, seconds
	fflush()
	all_passed += passed
	all_failed += failed
	all_skipped += skipped
	test = ""
	failed = lines = 0
}

function skip(reason) {
	print "skip " suite ": " test ": " reason
	skipped++
}

/^@test / { begin_test(); next }

/^@status / {
	results = passed + failed + skipped
	# kselftest's status for a skip is 4, and the usual one 77.
	if ($2 != 0 && !failed && !(skipped && ($2 == 4 || $2 == 77)))
		fail(test " ended with status " $2)
	else if (planned < 0)
		fail(test " printed no plan")
	else if (planned != results)
		fail(test " planned " planned " results and gave " results)
	else if (!results)
		fail(test " tested nothing")
	end_test($3)
	next
}

/^@suite-status / { status = $2; next }
test != "" && /^1\.\.0 +# *[Ss][Kk][Ii][Pp]/ { planned = 1; skip($0); next }
test != "" && /^1\.\.[0-9]+/ { planned = substr($1, 4) + 0; next }
test != "" && /^not ok( |$)/ { fail(test ": " $0); next }
test != "" && /^ok( .*)? # *[Ss][Kk][Ii][Pp]/ { skip($0); lines = 0; next }
test != "" && /^ok( |$)/ { passed++; lines = 0; next }
/./ { output[lines++] = $0 }

END {
	if (test != "") {
		fail(test " did not finish")
		end_test(0)
	} else if (status != "0") {
		fail("could not be run to its end")
	} else if (!(all_passed + all_failed + all_skipped)) {
		fail("has no tests")
	}
	print all_passed + 0, all_failed + failed, all_skipped + 0 >>totals
}
