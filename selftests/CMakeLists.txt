# SPDX-License-Identifier: MIT

include_directories(
	${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/uapi ${PROJECT_SOURCE_DIR}/lib
	. common)
find_package(Threads REQUIRED)
link_libraries(hwcpc_static hwcpc_cjson Threads::Threads m)

file(GLOB common_sources CONFIGURE_DEPENDS common/*.c)
add_library(selftests_common STATIC ${common_sources})
link_libraries(selftests_common)

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.c)
add_executable(hwcpc-bench ${bench_sources})

# selftests/guest/tools unpacks the harness. The tests are built only on request.
set(harness ${PROJECT_SOURCE_DIR}/build/kernels/tools)
add_custom_target(selftests)

file(GLOB stress_sources CONFIGURE_DEPENDS stress/*.c)
add_executable(hwcpc-stress EXCLUDE_FROM_ALL ${stress_sources})
add_dependencies(selftests hwcpc-stress)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
	android/*.c device/*.c lib/*.c)
foreach(source ${tests})
	string(REGEX REPLACE "(.*)/(.*)\\.c" "\\1-\\2" test ${source})
	add_executable(${test} EXCLUDE_FROM_ALL ${source})
	target_include_directories(${test} SYSTEM PRIVATE ${harness})
	target_compile_definitions(${test} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
	set_target_properties(${test} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
	add_dependencies(selftests ${test})
endforeach()
add_subdirectory(cli)
if(HWCPC_TOOLS)
	add_subdirectory(fuzz)
endif()
