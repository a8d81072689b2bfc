# SPDX-License-Identifier: MIT
cmake_minimum_required(VERSION 3.16)
project(hwcpc VERSION 0.1.0 DESCRIPTION "GPU hardware counters" LANGUAGES C)

include(GNUInstallDirs)

set(HWCPC_CJSON_SOURCE "" CACHE PATH "Compile cJSON from this directory instead of linking it")
option(HWCPC_WERROR "Make warnings errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
	set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Fused multiply-adds would make results differ from one processor to the next.
add_compile_options(-Wall -Wextra -Wno-unused-parameter -ffp-contract=off
		    $<$<BOOL:${HWCPC_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)

add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(selftests)
