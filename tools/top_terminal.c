// SPDX-License-Identifier: MIT
#ifndef HWCPC_NO_CURSES
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include "text.h"
#include "top_terminal.h"

#define MAX_TEXT_BYTES	1024
#define EIGHTHS		8

static SCREEN *screen;
static bool is_utf8;
static attr_t attributes[NR_STYLES];

static void choose_styles(void)
{
	static const struct {
		short colour;
		attr_t with_colour, without;
	} styles[NR_STYLES] = {
		[STYLE_PLAIN] = { -1, A_NORMAL, A_NORMAL },
		[STYLE_STRONG] = { -1, A_BOLD, A_BOLD },
		[STYLE_FAINT] = { -1, A_DIM, A_NORMAL },
		[STYLE_LABEL] = { COLOR_CYAN, A_NORMAL, A_NORMAL },
		[STYLE_BANNER] = { COLOR_CYAN, A_REVERSE, A_REVERSE },
		[STYLE_LOW] = { COLOR_GREEN, A_NORMAL, A_NORMAL },
		[STYLE_HIGH] = { COLOR_YELLOW, A_NORMAL, A_NORMAL },
		[STYLE_TRAFFIC] = { COLOR_MAGENTA, A_NORMAL, A_NORMAL },
		[STYLE_FAULT] = { COLOR_RED, A_BOLD, A_BOLD },
	};
	const char *no_colour = getenv("NO_COLOR");
	bool coloured = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
			use_default_colors() == OK;

	for (int style = 0; style < NR_STYLES; style++) {
		attributes[style] = styles[style].without;
		if (coloured && init_pair(style + 1, styles[style].colour, -1) == OK)
			attributes[style] = styles[style].with_colour | COLOR_PAIR(style + 1);
	}
}

static void restore(void)
{
	if (screen && !isendwin())
		endwin();
}

int terminal_open(void)
{
	/* Standard input may be the capture. */
	FILE *keys = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");

	if (!keys) {
		note("top has no terminal to read keys from");
		return -1;
	}
	/* Only the character set, and only after names have been matched without regard to case. */
	setlocale(LC_CTYPE, "");
	is_utf8 = !strcmp(nl_langinfo(CODESET), "UTF-8");
	screen = newterm(NULL, stdout, keys);
	if (!screen || !tigetstr("cup")) {
		restore();
		note("top cannot draw on a terminal of type '%s': try TERM=xterm",
		     getenv("TERM") ?: "");
		return -1;
	}
	atexit(restore);
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(100);
	choose_styles();
	return fileno(keys);
}

void terminal_close(bool leave_text)
{
	char line[4 * MAX_TEXT_BYTES];

	restore();
	for (int y = 0; leave_text && y < LINES; y++) {
		int length = mvinnstr(y, 0, line, sizeof(line) - 1);

		while (length > 0 && line[length - 1] == ' ')
			length--;
		if (length > 0 || y < LINES - 1)
			printf("%.*s\n", length > 0 ? length : 0, line);
	}
	fflush(stdout);
}

/* Text that is cut ends with a sign of that, lest part of a number pass for all of it. */
static int put_safe(int y, int x, int width, enum style style, const char *text)
{
	int taken = 0;

	attrset(attributes[style]);
	while (*text) {
		wchar_t character = (unsigned char)*text;
		int bytes = is_utf8 ? mbtowc(&character, text, strlen(text)) : 1;
		int columns = bytes > 0 && (is_utf8 || character < 0x80) ? wcwidth(character) : -1;

		if (taken + abs(columns) > width) {
			if (taken && text[strspn(text, " ")])
				put_run(y, x + taken - 1, 1, style, L'…', '~');
			break;
		}
		if (columns < 0)
			addch('?');
		else
			addnstr(text, bytes);
		taken += abs(columns);
		text += bytes > 0 ? bytes : 1;
	}
	return taken;
}

int put(int y, int x, int width, enum style style, const char *format, ...)
{
	char text[MAX_TEXT_BYTES], safe[4 * MAX_TEXT_BYTES] = "";
	va_list args;
	FILE *out;

	if (move(y, x) == ERR)
		return 0;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	out = must(fmemopen(safe, sizeof(safe), "w"));
	setbuf(out, NULL);
	text_print(out, text);
	fclose(out);
	return put_safe(y, x, width < COLS - x ? width : COLS - x, style, safe);
}

void put_run(int y, int x, int count, enum style style, wchar_t glyph, char ascii)
{
	const wchar_t text[] = { is_utf8 ? glyph : ascii, 0 };
	cchar_t cell;

	setcchar(&cell, text, attributes[style] & ~A_COLOR, PAIR_NUMBER(attributes[style]), NULL);
	attrset(A_NORMAL);
	if (count > 0)
		mvhline_set(y, x, &cell, count);
}

/* Any work at all shows. */
static int filled(double share, int steps)
{
	return share > 0 ? (int)fmax(1, round(fmin(share, 1) * steps)) : 0;
}

void put_bar(int y, int x, int width, enum style style, double share)
{
	int count = filled(share, width);

	put_run(y, x, count, style, L'■', '|');
	put_run(y, x + count, width - count, STYLE_FAINT, L'·', '.');
}

void put_column(int bottom, int x, int height, enum style style, double share)
{
	static const wchar_t blocks[] = L"▁▂▃▄▅▆▇█";

	for (int left = filled(share, height * EIGHTHS); left > 0; left -= EIGHTHS) {
		int part = (left < EIGHTHS ? left : EIGHTHS) - 1;

		put_run(bottom--, x, 1, style, blocks[part], "__--==##"[part]);
	}
}
#endif
