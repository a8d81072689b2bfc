# SPDX-License-Identifier: MIT
#
# The commands that people type. CMakeLists.txt builds userspace, and Kbuild the module.

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
BUILD ?= build$(if $(CROSS_COMPILE),/$(notdir $(CROSS_COMPILE:-=)))
MODULES ?= $(BUILD)/modules/local

version := $(shell sed -n 's/^project.hwcpc VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)

MAKEFLAGS += --no-print-directory
jobs := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
export CMAKE_GENERATOR ?= $(if $(shell command -v ninja),Ninja,Unix Makefiles)

ifdef CROSS_COMPILE
compiler := $(CROSS_COMPILE)gcc
cross_flags = -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=$(compiler) \
	-DCMAKE_SYSTEM_PROCESSOR=$(firstword $(subst -, ,$(shell $(compiler) -dumpmachine)))
else
compiler := $(CC)
endif

.PHONY: all programs test-programs module android pmu-names install install-module deb \
	static-arm64 demo test test-debug test-kernels stress test-packages fuzz bench lint clean FORCE
.NOTPARALLEL:

all: programs module

# CMake writes this only when it has configured without error.
configured := $(BUILD)/cmake_install.cmake
$(configured):
	@missing=; \
	command -v $(compiler) >/dev/null || missing="$$missing gcc libc6-dev"; \
	command -v cmake >/dev/null || missing="$$missing cmake"; \
	[ -n "$(CMAKE_FLAGS)" ] || $(compiler) -E -include cjson/cJSON.h - </dev/null >/dev/null 2>&1 || \
		missing="$$missing libcjson-dev"; \
	[ -z "$$missing" ] || { \
		echo "Missing packages. On Debian: sudo apt install$$missing" >&2; exit 1; }
	cmake -S . -B $(BUILD) $(cross_flags) $(CMAKE_FLAGS)

programs: $(configured)
	cmake --build $(BUILD) $(jobs)

test-programs: $(configured)
	cmake --build $(BUILD) $(jobs) --target all selftests

# Kbuild writes beside the sources, so it gets a tree of links to them.
# $(call kbuild,SOURCES,DIRECTORY OF THE KBUILD FILE)
define kbuild
	$(if $(word 2,$(CURDIR)),$(error The kernel cannot build modules under "$(CURDIR)": \
		move it to a path without spaces))
	@mkdir -p $(MODULES)/src
	@find $(MODULES)/src -xtype l -delete
	@for path in $(1); do \
		mkdir -p $(MODULES)/src/$$(dirname $$path) && \
		cp -rsfT "$(CURDIR)/$$path" $(MODULES)/src/$$path || exit; \
	done
	$(MAKE) $(jobs) -C $(KDIR) M=$(abspath $(MODULES)/src/$(2)) modules
	cp $(MODULES)/src/$(2)/*.ko $(MODULES)
endef

module_sources := Kbuild kmod lib/source include
sim_sources := selftests/sim include/linux
example_sources := tools/examples/driver include/linux

# Changes when the kernel to build for does.
kernel_id = $(realpath $(KDIR)) $(ARCH) $(CROSS_COMPILE) $(LLVM) \
	$(shell cat $(KDIR)/.config $(KDIR)/include/generated/utsrelease.h | cksum)
$(MODULES)/kernel: FORCE
	@echo '$(kernel_id)' | cmp -s - $@ || \
		{ rm -rf $(MODULES) && mkdir -p $(MODULES) && echo '$(kernel_id)' >$@; }

$(MODULES)/hwcpc.ko: $(MODULES)/kernel $(shell find $(module_sources))
	$(call kbuild,$(module_sources),.)

# Any one of these builds them all.
$(MODULES)/sim_%.ko: $(MODULES)/kernel $(shell find $(sim_sources))
	$(call kbuild,$(sim_sources),selftests/sim)

$(MODULES)/annotated.ko: $(MODULES)/kernel $(shell find $(example_sources))
	$(call kbuild,$(example_sources),tools/examples/driver)

ifneq ($(wildcard $(KDIR)/Makefile),)
module: $(MODULES)/hwcpc.ko
	@ln -sf $< hwcpc.ko
else
module:
	@echo "hwcpc.ko was not built: there are no kernel headers in $(KDIR)." >&2
	@echo "Install them (on Debian: sudo apt install linux-headers-$$(uname -r))," \
		"or name them with KDIR=DIRECTORY." >&2
	@[ "$(origin KDIR)" = file ]
endif

# Android's generic kernel is built with Clang, and exports too little for the ordinary module.
android:
	@[ -n "$(filter-out file,$(origin KDIR))" ] || { \
		echo "Name the device's kernel build: make android KDIR=DIRECTORY" >&2; exit 1; }
	$(MAKE) module KDIR="$(KDIR)" MODULES=$(BUILD)/modules/android HWCPC_ANDROID=y \
		ARCH=$(or $(ARCH),arm64) LLVM=$(or $(LLVM),1)

# The module cannot read JSON, so it has tables of its own for perf.
pmu-names: $(configured)
	cmake --build $(BUILD) $(jobs) --target cli-pmu_names
	cd kmod && "$(abspath $(BUILD))/selftests/cli-pmu_names"

install: programs
	DESTDIR="$(DESTDIR)" cmake --install $(BUILD) --prefix "$(PREFIX)"

# Gives the module to DKMS. The header for drivers goes too: among a program's headers it would
# hide the other <linux/hwcpc.h>.
dkms_sources = $(DESTDIR)/usr/src/hwcpc-$(version)
install-module:
	@[ -n "$(DESTDIR)" ] || command -v dkms >/dev/null || { \
		echo "There is no dkms on PATH. On Debian: sudo apt install dkms" >&2; exit 1; }
	@[ -n "$(DESTDIR)" ] || [ -z "$$(dkms status hwcpc/$(version))" ] || \
		dkms remove hwcpc/$(version) --all
	rm -rf "$(dkms_sources)"
	@for file in $$(find Kbuild kmod lib/source include/linux include/uapi \
			tools/examples/driver -type f); do \
		install -Dm644 $$file "$(dkms_sources)/$$file" || exit; \
	done
	sed s/@VERSION@/$(version)/ packaging/dkms.conf.in >"$(dkms_sources)/dkms.conf"
	@[ -n "$(DESTDIR)" ] || dkms install hwcpc/$(version) $(if $(KVER),-k $(KVER))

deb:
	packaging/make-deb $(version) build/deb

static-arm64:
	@packaging/make-static-arm64

demo:
	@echo "Recording a simulated Mali-G610 in a guest. The first run downloads a kernel."
	@mkdir -p build
	cd build && ../selftests/vm -- hwcpc record -d 2s -o demo.hwcpc </dev/null
	build/hwcpc report build/demo.hwcpc

test:
	@selftests/run

test-debug:
	@[ ! -d build/debug ] || find build/debug -name '*.gcda' -delete
	@selftests/run x86_64-debug host-debug
	@selftests/coverage

test-kernels:
	@selftests/run x86_64-5.10 x86_64-6.12 x86_64-rt headers

test-packages:
	@selftests/run installed

fuzz:
	@selftests/fuzz/run

SECONDS ?= 60
SEED ?= 1
stress:
	@selftests/vm --cpus 3 --timeout $$(($(SECONDS) + 600)) $(VM_FLAGS) -- \
		hwcpc-stress --seconds $(SECONDS) --seed $(SEED) </dev/null

bench:
	@selftests/bench/run $(if $(KBASE),--kbase "$(KBASE)") $(if $(PEER),--peer "$(PEER)") $(SECTIONS)

lint:
	@selftests/lint

# Downloads and guest kernels stay: they are slow to get again.
clean:
	rm -f hwcpc.ko
	[ ! -d build ] || find build/ -mindepth 1 -maxdepth 1 ! -name kernels -exec rm -rf {} +
