/* SPDX-License-Identifier: GPL-2.0 */
/* Unbinding a GPU's driver frees its readers, open or not. A claim makes the unbind wait. */
#ifndef HWCPC_CLAIM_H
#define HWCPC_CLAIM_H

#include <linux/types.h>

struct hwcpc_claim {
	struct list_head node;
	dev_t number;
	/* Asks the holder to close the device and drop the claim. It must not wait for that. */
	void (*revoke)(struct hwcpc_claim *claim);
};

int hwcpc_claims_init(void);
void hwcpc_claims_exit(void);

/* Call this before opening the character device @number. ENODEV while its driver is leaving. */
int hwcpc_claim_take(struct hwcpc_claim *claim, dev_t number,
		     void (*revoke)(struct hwcpc_claim *claim));
void hwcpc_claim_drop(struct hwcpc_claim *claim);

#endif
