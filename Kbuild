# SPDX-License-Identifier: GPL-2.0
ifneq ($(filter 2.% 3.% 4.% $(addprefix 5.,0 1 2 3 4 5 6 7 8 9),$(VERSION).$(PATCHLEVEL)),)
$(error hwcpc.ko needs Linux 5.10 or later, and these headers are of $(VERSION).$(PATCHLEVEL))
endif

obj-m += hwcpc.o
hwcpc-y := $(addprefix kmod/, alarm.o claim.o device.o driver_events.o driver_marks.o events.o \
	kbase_direct.o kbase_events.o kgsl_events.o kgsl_watch.o lender.o main.o marks.o pace.o \
	pages.o port.o sampler.o symbols.o thread.o tracepoints.o)
hwcpc-y += $(addprefix lib/source/, adreno.o adreno_defaults.o interval.o journal.o kbase.o \
	kbase_kinstr.o kbase_vinstr.o kgsl.o kgsl_read.o mali.o pack.o panfrost.o record.o \
	recorder.o ring.o source.o)

hwcpc-$(CONFIG_NET) += $(addprefix kmod/, netlink.o netlink_gpus.o netlink_sessions.o \
	netlink_subscribers.o)

ifdef HWCPC_ANDROID
hwcpc-y += kmod/port_android.o
ccflags-y += -DHWCPC_ANDROID
else
hwcpc-y += kmod/port_self.o
hwcpc-$(CONFIG_PERF_EVENTS) += $(addprefix kmod/, pmu.o pmu_names.o pmu_sysfs.o pmu_tally.o)
endif

hwcpc-$(CONFIG_ARM64) += lib/source/pack_vector.o
hwcpc-$(CONFIG_X86_64) += lib/source/pack_vector.o
CFLAGS_REMOVE_lib/source/pack_vector.o += -mgeneral-regs-only
CFLAGS_lib/source/pack_vector.o += $(if $(CONFIG_X86_64),-msse -msse2)

ccflags-y += -I$(src)/include -I$(src)/lib
# Kernels before 5.18 default to C89.
ccflags-y += -std=gnu11 -Wno-declaration-after-statement
