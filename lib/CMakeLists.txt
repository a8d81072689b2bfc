# SPDX-License-Identifier: MIT

include(${PROJECT_SOURCE_DIR}/cmake/cjson.cmake)
include(embed_db.cmake)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c source/*.c)
if(HWCPC_SOURCES)
	list(REMOVE_ITEM sources no_sources.c)
else()
	list(FILTER sources EXCLUDE REGEX "^(session|port|profiler|perf_|source/(source|recorder))")
endif()
if(NOT HWCPC_SOURCES OR NOT HWCPC_MALI)
	list(FILTER sources EXCLUDE REGEX "^source/(kbase|panfrost)")
endif()
if(NOT HWCPC_SOURCES OR NOT HWCPC_ADRENO)
	list(FILTER sources EXCLUDE REGEX "^source/kgsl")
endif()

add_library(hwcpc_objects OBJECT ${sources} ${db_sources} ${cjson_sources})
set(public_includes ${PROJECT_SOURCE_DIR}/include/uapi ${PROJECT_SOURCE_DIR}/include)
target_include_directories(hwcpc_objects BEFORE PRIVATE ${public_includes} .)
target_compile_definitions(hwcpc_objects PRIVATE HWCPC_VERSION="${PROJECT_VERSION}")
target_link_libraries(hwcpc_objects PRIVATE hwcpc_cjson)
# Records are built, and summed as words, in place: the kernel's aliasing rules apply.
target_compile_options(hwcpc_objects PRIVATE -fno-strict-aliasing)
set_target_properties(hwcpc_objects PROPERTIES C_VISIBILITY_PRESET hidden)

add_library(hwcpc SHARED $<TARGET_OBJECTS:hwcpc_objects>)
set_target_properties(hwcpc PROPERTIES VERSION ${PROJECT_VERSION}
		      SOVERSION ${PROJECT_VERSION_MAJOR})
if(NOT APPLE)
	set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/libhwcpc.map)
	target_link_options(hwcpc PRIVATE LINKER:--version-script=${version_script})
	set_target_properties(hwcpc PROPERTIES LINK_DEPENDS ${version_script})
endif()

add_library(hwcpc_static STATIC $<TARGET_OBJECTS:hwcpc_objects>)
set_target_properties(hwcpc_static PROPERTIES OUTPUT_NAME hwcpc)

foreach(library hwcpc hwcpc_static)
	add_library(hwcpc::${library} ALIAS ${library})
	target_include_directories(${library} INTERFACE "$<BUILD_INTERFACE:${public_includes}>")
	target_link_libraries(${library} PRIVATE ${cjson_library} m -pthread)
endforeach()

# A parent project builds only the one that it uses.
if(NOT top_level AND NOT HWCPC_INSTALL)
	set_target_properties(hwcpc hwcpc_static hwcpc_objects PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
