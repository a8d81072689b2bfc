/* SPDX-License-Identifier: MIT */
/* The terminal of "hwcpc top", through ncurses: text, bars and graphs in whatever it can show. */
#ifndef TOOLS_TOP_TERMINAL_H
#define TOOLS_TOP_TERMINAL_H

#define NCURSES_WIDECHAR 1
#include <curses.h>

#include "command.h"

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_LABEL,
	STYLE_BANNER,
	STYLE_LOW,
	STYLE_HIGH,
	STYLE_TRAFFIC,
	STYLE_FAULT,
	NR_STYLES,
};

/* Takes the screen, and returns the descriptor that keys come from, or -1 with the cause said. */
int terminal_open(void);

/* Gives the screen back. With @leave_text, what it showed is then printed as ordinary lines. */
void terminal_close(bool leave_text);

/* Writes as much as fits in @width columns, and returns how many it took. It stays text. */
PRINTF_LIKE(5) int put(int y, int x, int width, enum style style, const char *format, ...);

/* Repeats a character, or its ASCII stand-in. */
void put_run(int y, int x, int count, enum style style, wchar_t glyph, char ascii);

/* Each fills @share of its cells, from the left or from row @bottom up. */
void put_bar(int y, int x, int width, enum style style, double share);
void put_column(int bottom, int x, int height, enum style style, double share);

#endif
