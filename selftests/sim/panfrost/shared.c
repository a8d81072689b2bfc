// SPDX-License-Identifier: GPL-2.0
/* The GPU and its controls are those under the simulated kbase. Modules cannot share objects. */
#undef SIM_NAME
#undef SIM_DRIVER
#define SIM_NAME	"sim_panfrost"
#define SIM_DRIVER	"panfrost"

#include "../command.c"
#include "../workload.c"
#include "../kbase/control.c"
#include "../kbase/hardware.c"
#include "../kbase/rates.c"
#include "../kbase/shape.c"
