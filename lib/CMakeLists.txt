# SPDX-License-Identifier: MIT

add_library(hwcpc_cjson INTERFACE)
if(HWCPC_CJSON_SOURCE)
	configure_file(${HWCPC_CJSON_SOURCE}/cJSON.h cjson/cjson/cJSON.h COPYONLY)
	target_include_directories(hwcpc_cjson SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/cjson)
	set(cjson_sources ${HWCPC_CJSON_SOURCE}/cJSON.c)
	set_source_files_properties(${cjson_sources} PROPERTIES COMPILE_OPTIONS -w)
else()
	find_path(CJSON_INCLUDE_DIR cjson/cJSON.h)
	find_library(CJSON_LIBRARY cjson)
	if(NOT CJSON_INCLUDE_DIR OR NOT CJSON_LIBRARY)
		message(FATAL_ERROR "cJSON is missing: install libcjson-dev, or set HWCPC_CJSON_SOURCE")
	endif()
	target_include_directories(hwcpc_cjson SYSTEM INTERFACE ${CJSON_INCLUDE_DIR})
	target_link_libraries(hwcpc_cjson INTERFACE ${CJSON_LIBRARY})
endif()

# Sets db_sources.
include(embed_db.cmake OPTIONAL)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(APPEND sources source/interval.c source/mali.c source/pack.c source/pack_vector.c source/record.c)
add_library(hwcpc_objects OBJECT ${sources} ${db_sources} ${cjson_sources})
set(public_includes ${PROJECT_SOURCE_DIR}/include/uapi ${PROJECT_SOURCE_DIR}/include)
target_include_directories(hwcpc_objects PRIVATE ${public_includes} .)
target_compile_definitions(hwcpc_objects PRIVATE HWCPC_VERSION="${PROJECT_VERSION}")
target_link_libraries(hwcpc_objects PRIVATE hwcpc_cjson)
# Records are built, and summed as words, in place: the kernel's aliasing rules apply.
target_compile_options(hwcpc_objects PRIVATE -fno-strict-aliasing)
set_target_properties(hwcpc_objects PROPERTIES C_VISIBILITY_PRESET hidden)

add_library(hwcpc SHARED $<TARGET_OBJECTS:hwcpc_objects>)
add_library(hwcpc_static STATIC $<TARGET_OBJECTS:hwcpc_objects>)
set_target_properties(hwcpc PROPERTIES VERSION ${PROJECT_VERSION}
		      SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(hwcpc_static PROPERTIES OUTPUT_NAME hwcpc)
foreach(library hwcpc hwcpc_static)
	target_include_directories(${library} INTERFACE ${public_includes})
	target_link_libraries(${library} PRIVATE hwcpc_cjson m)
endforeach()

install(TARGETS hwcpc hwcpc_static)
install(FILES ${PROJECT_SOURCE_DIR}/include/hwcpc.h TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/include/uapi/linux/hwcpc.h
	DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/linux)
