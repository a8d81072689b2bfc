# SPDX-License-Identifier: MIT
# replay-NAME runs a harness on files. With HWCPC_LIBFUZZER, which ./run sets, fuzz-NAME fuzzes it.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/selftests)
add_compile_definitions(FUZZ_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# A small database takes the place of the built-in one, which is slow to load for each input.
file(GLOB_RECURSE db_files CONFIGURE_DEPENDS db/*.json)
add_custom_command(OUTPUT small_db.c DEPENDS ${db_files} VERBATIM
		   COMMAND ${CMAKE_COMMAND} "-Ddb_files=${db_files}" -Doutput=small_db.c
			   -Ddb_dir=${CMAKE_CURRENT_SOURCE_DIR}/db
			   -P ${PROJECT_SOURCE_DIR}/lib/embed_db.cmake)
add_library(fuzz_common OBJECT EXCLUDE_FROM_ALL small_db.c command.c sample.c ../common/evaluate.c)
add_library(fuzz_replay OBJECT EXCLUDE_FROM_ALL replay.c)
add_library(fuzz_engine OBJECT EXCLUDE_FROM_ALL engine.c mutate_capture.c mutate_equation.c
	    mutate_json.c)
if(HWCPC_LIBFUZZER)
	target_compile_options(fuzz_engine PRIVATE -fno-sanitize=all
			       -fno-sanitize-coverage=inline-8bit-counters,pc-table)
endif()

# The command and selftests/common/ have functions of the same names.
set_directory_properties(PROPERTIES LINK_LIBRARIES "")
foreach(name capture configuration database dump equation)
	add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${name}.c)
	set(parts fuzz_${name} fuzz_common hwcpc_subcommands)
	if(name STREQUAL database)
		list(APPEND parts -Wl,--wrap=hwcpc_db_read_directory)
	endif()
	add_executable(replay-${name} EXCLUDE_FROM_ALL)
	target_link_libraries(replay-${name} PRIVATE fuzz_replay ${parts})
	add_dependencies(selftests replay-${name})
	if(HWCPC_LIBFUZZER)
		add_executable(fuzz-${name} EXCLUDE_FROM_ALL)
		target_link_libraries(fuzz-${name} PRIVATE fuzz_engine ${parts} -fsanitize=fuzzer)
	endif()
endforeach()
