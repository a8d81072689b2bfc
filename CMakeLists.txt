# SPDX-License-Identifier: MIT
cmake_minimum_required(VERSION 3.16...3.25)
project(hwcpc VERSION 0.1.0 DESCRIPTION "GPU hardware counters" LANGUAGES C)

include(CMakeDependentOption)
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)

option(HWCPC_MALI "Arm's Mali GPUs: their drivers and their counters" ON)
option(HWCPC_ADRENO "Qualcomm's Adreno GPUs: their driver and their counters" ON)
cmake_dependent_option(HWCPC_SOURCES "Sample GPUs, as well as reading captures" ON
		       "CMAKE_SYSTEM_NAME MATCHES \"Linux|Android\"" OFF)
option(HWCPC_TOOLS "Build the command and the examples" ${top_level})
option(HWCPC_INSTALL "Install hwcpc's files" ${top_level})
cmake_dependent_option(HWCPC_TESTS "Build hwcpc-bench and, on request, the tests" ${top_level}
		       "HWCPC_SOURCES;HWCPC_MALI;NOT ANDROID" OFF)
option(HWCPC_WERROR "Make warnings errors" OFF)
set(HWCPC_CJSON_SOURCE "" CACHE PATH "Compile cJSON from this directory instead of linking it")

if(top_level)
	if(NOT CMAKE_BUILD_TYPE)
		set(CMAKE_BUILD_TYPE RelWithDebInfo)
	endif()
	set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
	set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
	set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
	set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_options(-Wall -Wextra -Wno-unused-parameter $<$<BOOL:${HWCPC_WERROR}>:-Werror>)
# A parent project's -ffast-math would lose NaN, which is "no value". Fused multiply-adds would
# make results differ from one processor to the next.
add_compile_options(-ffp-contract=off -fno-fast-math)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
foreach(part MALI ADRENO SOURCES)
	if(NOT HWCPC_${part})
		add_compile_definitions(HWCPC_NO_${part})
	endif()
endforeach()

add_subdirectory(lib)
if(HWCPC_TOOLS)
	add_subdirectory(tools)
endif()
if(HWCPC_TESTS)
	add_subdirectory(selftests)
endif()
if(HWCPC_INSTALL)
	include(cmake/install.cmake)
endif()
