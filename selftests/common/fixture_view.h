/* SPDX-License-Identifier: MIT */
/* The built-in database and a view, at first of the Mali-G610, for tests of the harness. */
#ifndef HWCPC_TEST_FIXTURE_VIEW_H
#define HWCPC_TEST_FIXTURE_VIEW_H

#include "expect.h"

/* Replaces the fixture's view with one that @open gives for @what. */
#define REOPEN(open, what)						\
	do {								\
		hwcpc_view_close(self->view);				\
		self->view = NULL;					\
		ASSERT_EQ(0, open(&self->view, self->db, what))		\
			TH_LOG("%s", hwcpc_error());			\
	} while (0)

FIXTURE(view) {
	struct hwcpc_db *db;
	struct hwcpc_view *view;
};

FIXTURE_SETUP(view)
{
	ASSERT_EQ(0, hwcpc_db_open(&self->db));
	REOPEN(hwcpc_view_open, "Mali-G610");
}

FIXTURE_TEARDOWN(view)
{
	hwcpc_view_close(self->view);
	hwcpc_db_close(self->db);
}

#endif
