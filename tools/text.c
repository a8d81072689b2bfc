// SPDX-License-Identifier: MIT
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "text.h"

#define NOT_UTF8 UINT32_MAX

static bool in_page;

void text_enter_page(void)
{
	in_page = true;
}

/* Takes a character off @text, or one byte if that begins none. */
static uint32_t take_character(const char **text)
{
	static const uint32_t least[] = { 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)(*text)++;
	unsigned int more = (bytes[0] >= 0xc0) + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	uint32_t code = bytes[0] & (0x3f >> more);

	if (bytes[0] < 0x80)
		return bytes[0];
	if (!more || bytes[0] >= 0xf8)
		return NOT_UTF8;
	for (unsigned int i = 1; i <= more; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return NOT_UTF8;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < least[more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		return NOT_UTF8;
	*text += more;
	return code;
}

/* Controls, line separators, and the marks that reorder what follows them. */
static bool is_unsafe(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069) || code == NOT_UTF8;
}

/* How much of @text needs no second look, which is nearly always all of it. */
static size_t plain_bytes(const char *text)
{
	size_t count = 0;

	while (text[count] > '"' && text[count] <= '~' && text[count] != '\\')
		count++;
	return count;
}

static void print_escaped(FILE *out, const char *text, bool json)
{
	bool page = in_page && out == stdout;
	const char *unwritten = text;

	while (*(text += page ? 0 : plain_bytes(text))) {
		const char *start = text;
		uint32_t code = take_character(&text);
		bool markup = page && (code == '<' || code == '&');

		if (!is_unsafe(code) && !markup && !(json && (code == '"' || code == '\\')))
			continue;
		fwrite(unwritten, 1, start - unwritten, out);
		unwritten = text;
		if (markup)
			fprintf(out, json ? "\\u%04x" : "&#%u;", code);
		else if (!is_unsafe(code))
			fprintf(out, "\\%c", *start);
		else if (json)
			fprintf(out, "\\u%04x", code == NOT_UTF8 ? 0xfffd : code);
		else
			while (start < text)
				fprintf(out, "\\x%02x", (unsigned char)*start++);
	}
	fwrite(unwritten, 1, text - unwritten, out);
}

void text_print(FILE *out, const char *text)
{
	print_escaped(out, text, false);
}

void text_print_json(FILE *out, const char *text)
{
	putc('"', out);
	print_escaped(out, text, true);
	putc('"', out);
}

void text_print_csv(FILE *out, const char *text)
{
	bool formula = strspn(text, "=+-@ "), quoted = formula || strpbrk(text, ",;\"");
	const char *unwritten = text;

	if (quoted)
		fputs(formula ? "\"'" : "\"", out);
	while (*(text += plain_bytes(text))) {
		const char *start = text;
		uint32_t code = take_character(&text);

		if (code != '"' && !is_unsafe(code))
			continue;
		fwrite(unwritten, 1, start - unwritten, out);
		fputs(code == '"' ? "\"\"" : "\xef\xbf\xbd", out);
		unwritten = text;
	}
	if (text > unwritten)
		fwrite(unwritten, 1, text - unwritten, out);
	if (quoted)
		putc('"', out);
}

void text_print_padded(const char *text, int width)
{
	text_print(stdout, text);
	for (; *text; width--)
		take_character(&text);
	printf("%*s", width > 0 ? width : 0, "");
}

char *text_copy(char *out, size_t room, const char *text)
{
	/* No character takes more than four bytes. */
	for (const char *last = out + room - 4; *text && out <= last;) {
		const char *start = text;

		if (is_unsafe(take_character(&text)))
			out = stpcpy(out, "\xef\xbf\xbd");
		else
			while (start < text)
				*out++ = *start++;
	}
	return out;
}
