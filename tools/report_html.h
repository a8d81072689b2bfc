/* SPDX-License-Identifier: MIT */
/* A report as one page: tools/page/, with the summary and the data put into it. */
#ifndef TOOLS_REPORT_HTML_H
#define TOOLS_REPORT_HTML_H

#include "capture.h"

struct page;

/* Empty if the build had no chart library. */
extern const unsigned char html_template[];

/* Comes before the capture is opened, and fails if no page can be written. */
int page_prepare(struct capture_options *options);

/* Close it whether or not this succeeds. */
int page_open(struct page **opened, struct capture *capture);
void page_close(struct page *page);

int page_add(struct page *page, struct hwcpc_span span);

/* Between these the caller prints the summary's fields. The capture's batches hold the totals. */
void page_begin(void);
void page_end(struct page *page);

#endif
