// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading. No GPU is needed until a session starts, so any load order works. */
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "claim.h"
#include "device.h"
#include "netlink.h"
#include "pmu.h"
#include "port.h"

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "hwcpc",
	.fops = &hwcpc_fops,
	.mode = 0600,
};

static int __init hwcpc_init(void)
{
	int err = hwcpc_port_init();

	if (err)
		return err;
	err = hwcpc_claims_init();
	if (err)
		goto exit_port;
	err = hwcpc_netlink_init();
	if (err)
		goto exit_claims;
	err = hwcpc_pmu_init();
	if (err)
		goto exit_netlink;
	err = misc_register(&device);
	if (err)
		goto exit_pmu;
	return 0;

exit_pmu:
	hwcpc_pmu_exit();
exit_netlink:
	hwcpc_netlink_exit();
exit_claims:
	hwcpc_claims_exit();
exit_port:
	hwcpc_port_exit();
	return err;
}
module_init(hwcpc_init);

static void __exit hwcpc_exit(void)
{
	misc_deregister(&device);
	hwcpc_pmu_exit();
	hwcpc_netlink_exit();
	hwcpc_claims_exit();
	hwcpc_port_exit();
}
module_exit(hwcpc_exit);

MODULE_DESCRIPTION("Samples GPU hardware counters into /dev/hwcpc");
MODULE_LICENSE("GPL");
