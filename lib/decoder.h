/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_DECODER_H
#define HWCPC_DECODER_H

#include "vector.h"

/* hwcpc_decoder_open(), with this build of the loops. */
int hwcpc_decoder_open_loops(struct hwcpc_decoder **decoder, const struct hwcpc_reader *reader,
			     const struct hwcpc_selection *selection, unsigned int flags,
			     const struct hwcpc_loops *loops);

#endif
