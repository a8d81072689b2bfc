// SPDX-License-Identifier: MIT
/* Changes one value or key of a text in JSON, which as a rule is still JSON afterwards. */
#include "fuzz.h"

#define MAX_VALUES	1024
#define MAX_BYTES	4096

struct value {
	size_t at;
	size_t bytes;
};

static bool is_bare(uint8_t c)
{
	return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || c == '-' || c == '.';
}

/* Lists the values and the keys, by where they begin. One that has no end has no bytes. */
static size_t list_values(const uint8_t *text, size_t bytes, struct value *values)
{
	size_t open[MAX_VALUES], depth = 0, count = 0;

	for (size_t at = 0, end; at < bytes && count < MAX_VALUES; at = end) {
		end = at + 1;
		if (text[at] == '{' || text[at] == '[') {
			open[depth++] = count;
			values[count++] = (struct value){ at, 0 };
		} else if (depth && (text[at] == '}' || text[at] == ']')) {
			depth--;
			values[open[depth]].bytes = end - values[open[depth]].at;
		} else if (text[at] == '"') {
			while (end < bytes && text[end++] != '"')
				;
			values[count++] = (struct value){ at, end - at };
		} else if (depth && is_bare(text[at])) {
			while (end < bytes && is_bare(text[end]))
				end++;
			values[count++] = (struct value){ at, end - at };
		}
	}
	return count;
}

static bool is_key(const uint8_t *text, size_t bytes, struct value value)
{
	return value.at + value.bytes < bytes && text[value.at + value.bytes] == ':';
}

/* Writes what takes the place of @value at @out, and returns its size. */
static size_t replacement(uint8_t *out, const uint8_t *text, struct value value, bool key,
			  unsigned int *seed)
{
	static const char *const odd[] = {
		"null", "true", "0", "-1", "1", "4", "7", "64", "128", "256", "0.5", "1e-320",
		"1e999", "-1e999", "2147483647", "4294967296", "9007199254740991", "\"\"", "\"*\"",
		"\"\\u0000\"", "\"0xffffffffffffffff\"", "[]", "{}", "[1]", "[\"0\"]", "[[]]", "[{}]",
		"{\"*\":{}}",
	};
	size_t bytes = value.bytes;

	if (bytes >= 2 && text[value.at] == '"' && (key || rand_r(seed) % 4)) {
		memcpy(out, text + value.at, --bytes);
		if (bytes > 1 && !(rand_r(seed) % 16)) {
			/* Names have limits of 128 and 256 bytes. */
			size_t longer = (128 << rand_r(seed) % 2) - 4 + rand_r(seed) % 8;

			for (; bytes < longer; bytes++)
				out[bytes] = out[bytes - 1];
		} else {
			bytes = 1 + LLVMFuzzerMutate(out + 1, bytes - 1, bytes + 32);
		}
		out[bytes] = '"';
		return bytes + 1;
	}
	if (rand_r(seed) % 4)
		return stpcpy((char *)out, odd[rand_r(seed) % ARRAY_SIZE(odd)]) - (char *)out;
	key = rand_r(seed) % 2;
	bytes = stpcpy((char *)out, key ? "{\"*\":" : "[") - (char *)out;
	memcpy(out + bytes, text + value.at, value.bytes);
	out[bytes + value.bytes] = key ? '}' : ']';
	return bytes + value.bytes + 1;
}

/* Value number @index with its key if it has one, and otherwise alone. */
static struct value member(const uint8_t *text, size_t bytes, const struct value *values,
			   size_t index)
{
	size_t at = values[index - (index && is_key(text, bytes, values[index - 1]))].at;

	return (struct value){ at, values[index].at + values[index].bytes - at };
}

size_t fuzz_mutate_json(uint8_t *data, size_t bytes, size_t room, unsigned int seed)
{
	static uint8_t copy[MAX_BYTES + 512];
	struct value values[MAX_VALUES], value, other;
	size_t count = bytes <= MAX_BYTES ? list_values(data, bytes, values) : 0, index, from;
	bool key;

	if (count < 2)
		return LLVMFuzzerMutate(data, bytes, room);
	index = rand_r(&seed) % count;
	key = is_key(data, bytes, values[index]);
	from = rand_r(&seed) % count;
	while (from + 1 < count && is_key(data, bytes, values[from]) != key)
		from++;
	switch (rand_r(&seed) % 8) {
	case 0:
		value = member(data, bytes, values, index + (key && index + 1 < count));
		while (value.at && (data[value.at - 1] == ' ' || data[value.at - 1] == '\n'))
			value = (struct value){ value.at - 1, value.bytes + 1 };
		if (value.at && data[value.at - 1] == ',')
			value = (struct value){ value.at - 1, value.bytes + 1 };
		else if (value.at + value.bytes < bytes && data[value.at + value.bytes] == ',')
			value.bytes++;
		return fuzz_splice(data, bytes, room, value.at, value.bytes, copy, 0);
	case 1:
		/* A member goes to any object, and an element beside itself. */
		other = member(data, bytes, values, key && from + 1 < count ? from + 1 : index);
		value = key ? values[index] : other;
		memcpy(copy, data + other.at, other.bytes);
		copy[other.bytes] = ',';
		return fuzz_splice(data, bytes, room, value.at, 0, copy, other.bytes + 1);
	case 2:
	case 3:
		memcpy(copy, data + values[from].at, values[from].bytes);
		return fuzz_splice(data, bytes, room, values[index].at, values[index].bytes, copy,
				   values[from].bytes);
	default:
		return fuzz_splice(data, bytes, room, values[index].at, values[index].bytes, copy,
				   replacement(copy, data, values[index], key, &seed));
	}
}
