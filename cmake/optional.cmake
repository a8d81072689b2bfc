# SPDX-License-Identifier: MIT
# The libraries that hwcpc can do without.

include(CheckCSourceCompiles)
include(CMakePushCheckState)
find_package(PkgConfig QUIET)

set(optional_includes "")
set(optional_libraries "")

# Sets PART_found, and adds to optional_includes and optional_libraries.
function(find_optional part module header function lost)
	set(${part}_found OFF PARENT_SCOPE)
	if(NOT HWCPC_${part})
		return()
	endif()
	if(PKG_CONFIG_FOUND)
		pkg_check_modules(hwcpc_${part} QUIET ${module})
	endif()
	if(hwcpc_${part}_FOUND)
		# The compiler knows which of the system's directories suit it.
		set(flags ${hwcpc_${part}_LDFLAGS})
		list(FILTER flags EXCLUDE REGEX "^-L/(usr/)?lib")
		# What pkg-config finds may be for another machine or C library, or not static.
		cmake_push_check_state(RESET)
		set(CMAKE_REQUIRED_QUIET ON)
		set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
		set(CMAKE_REQUIRED_INCLUDES ${hwcpc_${part}_INCLUDE_DIRS})
		set(CMAKE_REQUIRED_LIBRARIES ${flags} -pthread)
		check_c_source_compiles("#include <${header}>
			int main(void) { void *volatile used = ${function}; return !used; }"
			hwcpc_${part}_links)
		cmake_pop_check_state()
	endif()
	if(NOT hwcpc_${part}_links)
		unset(hwcpc_${part}_links CACHE)
		message(STATUS "hwcpc leaves out ${lost}")
		return()
	endif()
	set(${part}_found ON PARENT_SCOPE)
	set(optional_includes ${optional_includes} ${hwcpc_${part}_INCLUDE_DIRS} PARENT_SCOPE)
	set(optional_libraries ${optional_libraries} ${flags} PARENT_SCOPE)
endfunction()

if(HWCPC_SOURCES)
	find_optional(TRACEFS libtracefs tracefs.h tracefs_cpu_read
		      "tracepoints and spans: they need libtracefs-dev 1.6, libtraceevent-dev and pkg-config")
	find_optional(NETLINK libnl-genl-3.0 netlink/genl/ctrl.h genl_ctrl_resolve
		      "\"sessions\" and \"monitor\": they need libnl-genl-3-dev and pkg-config")
endif()

# The chart library is embedded as text, so the build machine's copy suits any target.
find_file(HWCPC_DYGRAPHS dygraph.min.js PATHS /usr/share/javascript/dygraphs
	  DOC "dygraph.min.js of dygraphs 2, for report --html" NO_CMAKE_FIND_ROOT_PATH)
if(HWCPC_TOOLS AND NOT HWCPC_DYGRAPHS)
	message(STATUS "hwcpc leaves out \"report --html\": it needs libjs-dygraphs")
endif()
