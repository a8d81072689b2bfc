// SPDX-License-Identifier: GPL-2.0
/* Kbuild wants each object in one module only. */
#include "../command.c"
#include "../workload.c"
