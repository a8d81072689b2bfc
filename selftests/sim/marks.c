// SPDX-License-Identifier: GPL-2.0
/* Makes kernel marks on request. Each parameter is written to act, and read for the result. */
#include <linux/ktime.h>
#include <linux/moduleparam.h>

#define HWCPC_DRIVER sim_marks
#include <linux/hwcpc.h>

HWCPC_DEFINE_MARKS();

/* Makes that many marks. The result is how much longer they took than an empty loop, in ns. */
static int burst(const char *text, const struct kernel_param *parameter)
{
	unsigned int count, i;
	u64 began_ns, empty_ns;
	int err = kstrtouint(text, 0, &count);

	if (err)
		return err;
	began_ns = ktime_get_ns();
	for (i = 0; i < count; i++)
		barrier();
	empty_ns = ktime_get_ns() - began_ns;
	began_ns = ktime_get_ns();
	for (i = 0; i < count; i++)
		hwcpc_mark("burst_of_marks");
	*(long *)parameter->arg = ktime_get_ns() - began_ns - empty_ns;
	return 0;
}

/* Makes a mark that waits for up to that many ms. The result is what that returned. */
static int wait(const char *text, const struct kernel_param *parameter)
{
	unsigned int timeout_ms;
	int err = kstrtouint(text, 0, &timeout_ms);

	if (!err)
		*(long *)parameter->arg = hwcpc_mark_and_dump(HWCPC_MARK, "waited", timeout_ms);
	return err;
}

static long burst_ns, wait_result;
module_param_call(burst, burst, param_get_long, &burst_ns, 0644);
module_param_call(wait, wait, param_get_long, &wait_result, 0644);

MODULE_DESCRIPTION("Makes marks for hwcpc's tests");
MODULE_LICENSE("GPL");
