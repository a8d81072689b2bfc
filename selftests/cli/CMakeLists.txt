# SPDX-License-Identifier: MIT
# The programs that the shell tests run.

add_executable(cli-make_capture EXCLUDE_FROM_ALL make_capture.c)
add_executable(cli-numbers EXCLUDE_FROM_ALL numbers.c ${PROJECT_SOURCE_DIR}/tools/number.c)
target_include_directories(cli-numbers PRIVATE ${PROJECT_SOURCE_DIR}/tools)
set_target_properties(cli-make_capture cli-numbers PROPERTIES
		      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/selftests)
add_dependencies(selftests cli-make_capture cli-numbers)

add_executable(cli-pmu_names EXCLUDE_FROM_ALL pmu_names.c)
set_target_properties(cli-pmu_names PROPERTIES
		      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/selftests)
add_dependencies(selftests cli-pmu_names)

add_executable(cli-make_adreno EXCLUDE_FROM_ALL make_adreno.c)
set_target_properties(cli-make_adreno PROPERTIES
		      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/selftests)
add_dependencies(selftests cli-make_adreno)

add_executable(cli-conditions EXCLUDE_FROM_ALL conditions.c
	       ${PROJECT_SOURCE_DIR}/tools/conditions_sysfs.c ${PROJECT_SOURCE_DIR}/tools/driver.c)
add_executable(cli-diff_odds EXCLUDE_FROM_ALL diff_odds.c ${PROJECT_SOURCE_DIR}/tools/diff_noise.c)
foreach(program cli-conditions cli-diff_odds)
	target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tools)
	set_target_properties(${program} PROPERTIES
			      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/selftests)
	add_dependencies(selftests ${program})
endforeach()

add_executable(cli-make_adreno_capture EXCLUDE_FROM_ALL make_adreno_capture.c)
set_target_properties(cli-make_adreno_capture PROPERTIES
		      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/selftests)
add_dependencies(selftests cli-make_adreno_capture)

add_executable(cli-make_load EXCLUDE_FROM_ALL make_load.c)
set_target_properties(cli-make_load PROPERTIES
		      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/selftests)
add_dependencies(selftests cli-make_load)
