/* SPDX-License-Identifier: MIT */
/* Keeps text from a capture or a user from acting on whatever displays it. */
#ifndef TOOLS_TEXT_H
#define TOOLS_TEXT_H

#include <stdio.h>

/* For a terminal: controls, and bytes that are not UTF-8, become \xNN. */
void text_print(FILE *out, const char *text);

/* The same on standard output, with spaces up to @width characters. */
void text_print_padded(const char *text, int width);

/* A JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD. */
void text_print_json(FILE *out, const char *text);

/* From now on standard output is a page, where text and JSON strings must make no markup. */
void text_enter_page(void);

/* A CSV field, which a spreadsheet does not take for a formula. */
void text_print_csv(FILE *out, const char *text);

/* Cuts it to fit, and returns its end. Controls, and bytes that are not UTF-8, become U+FFFD. */
char *text_copy(char *out, size_t room, const char *text);

#endif
