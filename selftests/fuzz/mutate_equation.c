// SPDX-License-Identifier: MIT
/* Puts a larger expression in the place of one operand, so that an equation stays well formed. */
#include <ctype.h>

#include "fuzz.h"

static bool in_operand(uint8_t c)
{
	return isalnum(c) || c == '_' || c == '.';
}

size_t fuzz_mutate_equation(uint8_t *data, size_t bytes, size_t room, unsigned int seed)
{
	/* "$" is the old operand, and "?" a new one. */
	static const char *const forms[] = {
		"?", "$+?", "$-?", "$*?", "$/?", "?/$", "?*$", "($)", "($+?)", "($/?)", "($*?)", "-$",
		"min($,?)", "max(?,$)", "$,b=a*?", "$,c=?/?",
	};
	/* Of the Mali, of both, and of the Adreno. */
	static const char *const operands[] = {
		"Busy", "Core", "Util", "fe.5", "0", "1", "2", "3", "100", ".5", "1e308", "5e-324",
		"GpuCycles", "TIME_SPAN", "GPU_CORES", "CP_BUSY", "CP_JOBS", "both(CP_WORK)", "CP.9",
	};
	size_t at = bytes ? rand_r(&seed) % bytes : 0, end = at;
	char text[128], *out = text;

	while (at && in_operand(data[at - 1]))
		at--;
	while (end < bytes && in_operand(data[end]))
		end++;
	if (at == end || end - at > 64 || !memchr(data, '=', at))
		return LLVMFuzzerMutate(data, bytes, room);
	for (const char *form = forms[rand_r(&seed) % ARRAY_SIZE(forms)]; *form; form++) {
		if (*form == '$')
			out = mempcpy(out, data + at, end - at);
		else if (*form == '?')
			out = stpcpy(out, operands[rand_r(&seed) % (ARRAY_SIZE(operands) - 4) +
						   (*data == ' ' ? 4 : 0)]);
		else
			*out++ = *form;
	}
	return fuzz_splice(data, bytes, room, at, end - at, text, out - text);
}
