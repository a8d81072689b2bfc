# SPDX-License-Identifier: MIT
# Defines the target hwcpc_cjson, and sets either cjson_sources or cjson_library.

add_library(hwcpc_cjson INTERFACE)
set(cjson_sources "")
set(cjson_library "")
if(HWCPC_CJSON_SOURCE)
	if(NOT EXISTS ${HWCPC_CJSON_SOURCE}/cJSON.c)
		message(FATAL_ERROR "HWCPC_CJSON_SOURCE: there is no ${HWCPC_CJSON_SOURCE}/cJSON.c")
	endif()
	# Its functions get our prefix, since a program that links statically may have its own cJSON.
	file(STRINGS ${HWCPC_CJSON_SOURCE}/cJSON.c definitions REGEX "^[A-Za-z].*cJSON_[A-Za-z_]+\\(")
	string(REGEX MATCHALL "cJSON_[A-Za-z_]+\\(" renames "${definitions}")
	list(TRANSFORM renames REPLACE "(.+)\\(" "#define \\1 hwcpc_\\1\n")
	string(CONCAT renames ${renames})

	set(cjson_include ${CMAKE_CURRENT_BINARY_DIR}/include)
	set(cjson_sources ${cjson_include}/cjson/cJSON.c)
	file(GENERATE OUTPUT ${cjson_include}/cjson/cJSON.h
	     CONTENT "${renames}#include \"${HWCPC_CJSON_SOURCE}/cJSON.h\"\n")
	configure_file(${HWCPC_CJSON_SOURCE}/cJSON.c ${cjson_sources} COPYONLY)
	set_source_files_properties(${cjson_sources} PROPERTIES COMPILE_OPTIONS -w)
	target_include_directories(hwcpc_cjson SYSTEM INTERFACE ${cjson_include})
else()
	find_path(HWCPC_CJSON_INCLUDE_DIR cjson/cJSON.h)
	find_library(HWCPC_CJSON_LIBRARY cjson)
	if(NOT HWCPC_CJSON_INCLUDE_DIR OR NOT HWCPC_CJSON_LIBRARY)
		message(FATAL_ERROR "cJSON is missing: install libcjson-dev, or set HWCPC_CJSON_SOURCE")
	endif()
	set(cjson_library ${HWCPC_CJSON_LIBRARY})
	target_include_directories(hwcpc_cjson SYSTEM INTERFACE ${HWCPC_CJSON_INCLUDE_DIR})
	target_link_libraries(hwcpc_cjson INTERFACE ${cjson_library})
endif()
