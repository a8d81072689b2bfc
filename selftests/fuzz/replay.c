// SPDX-License-Identifier: MIT
/* Runs a harness on each file that is named, with no libFuzzer. A fault ends the program. */
#include <err.h>
#include <stdio.h>

#include "fuzz.h"

int main(int argc, char **argv)
{
	static char input[1 << 20];

	unsetenv("HWCPC_DB");
	fuzz_harness.set_up();
	for (int i = 1; i < argc; i++) {
		FILE *file = fopen(argv[i], "re");
		size_t bytes = file ? fread(input, 1, sizeof(input), file) : 0;

		if (!file || !feof(file))
			errx(1, "cannot read %s to its end", argv[i]);
		fclose(file);
		puts(argv[i]);
		fflush(stdout);
		for (uint32_t variant = 0; variant < FUZZ_REPLAYED_VARIANTS; variant++)
			fuzz_run(input, bytes, variant);
	}
	return argc < 2;
}
