// SPDX-License-Identifier: MIT
/* <hwcpc/mark.h>, with the test as its recorder. */
#include <pthread.h>
#include <stdio.h>

#include <hwcpc/mark.h>

#include "kselftest_harness.h"

FIXTURE(marks) {
	int program;
	int recorder;
	char heard[1024];
};

FIXTURE_SETUP(marks)
{
	struct stat file;
	char text[64];
	int ends[2];

	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
	self->program = ends[0];
	self->recorder = ends[1];
	ASSERT_EQ(0, fstat(self->program, &file));
	snprintf(text, sizeof(text), "%d:%ju:%ju", self->program, (uintmax_t)file.st_dev,
		 (uintmax_t)file.st_ino);
	setenv(HWCPC_MARK_VARIABLE, text, true);
}

FIXTURE_TEARDOWN(marks)
{
}

/* Reading a message closes the descriptor that came with it, which lets the program go on. */
static void *listen_to(void *data)
{
	struct _test_data_marks *self = data;
	char *end = self->heard;
	ssize_t bytes;

	while ((bytes = read(self->recorder, end, 256)) > 0)
		end = stpcpy(end + bytes, "\n");
	return NULL;
}

TEST_F(marks, each_is_one_message_and_long_names_are_cut)
{
	char name[201], wanted[256];
	pthread_t listener;

	snprintf(name, sizeof(name), "%0200d", 0);
	snprintf(wanted, sizeof(wanted), "M|frame\nB|a|b\nE|a|b\nM|%.127s\n", name);
	ASSERT_EQ(0, pthread_create(&listener, NULL, listen_to, self));
	hwcpc_mark("frame");
	hwcpc_region_begin("a|b");
	hwcpc_region_end("a|b");
	hwcpc_mark("");
	hwcpc_mark(NULL);
	hwcpc_mark(name);
	close(self->program);
	pthread_join(listener, NULL);
	EXPECT_STREQ(wanted, self->heard);
}

TEST_F(marks, a_recorder_that_has_gone_changes_nothing)
{
	int next_fd;

	close(self->recorder);
	errno = EDOM;
	hwcpc_mark("frame");
	EXPECT_EQ(EDOM, errno);
	next_fd = dup(self->program);
	EXPECT_EQ(self->recorder, next_fd);
}

TEST_F(marks, a_stuck_recorder_does_not_stop_the_program)
{
	while (send(self->program, "full", 4, MSG_DONTWAIT) > 0)
		;
	EXPECT_EQ(-EAGAIN, hwcpc_mark_send('M', "frame"));
}

TEST_F(marks, a_number_that_was_reused_is_left_alone)
{
	int other[2];

	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_SEQPACKET, 0, other));
	ASSERT_EQ(self->program, dup2(other[0], self->program));
	hwcpc_mark("frame");
	EXPECT_EQ(-1, recv(other[1], self->heard, sizeof(self->heard), MSG_DONTWAIT));
}

TEST_HARNESS_MAIN
