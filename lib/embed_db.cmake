# SPDX-License-Identifier: MIT
# Sets db_sources to a generated C file that holds db/'s JSON. The build runs this same file as a
# script to write it, so a cross build needs no tool but CMake.

if(NOT CMAKE_SCRIPT_MODE_FILE)
	get_filename_component(db_dir ${CMAKE_CURRENT_LIST_DIR}/../db ABSOLUTE)
	file(GLOB db_files CONFIGURE_DEPENDS ${db_dir}/*.json ${db_dir}/text/*.json)
	if(NOT HWCPC_MALI)
		list(FILTER db_files EXCLUDE REGEX "/mali[^/]*$")
	endif()
	if(NOT HWCPC_ADRENO)
		list(FILTER db_files EXCLUDE REGEX "/adreno[^/]*$")
	endif()
	set(db_sources ${CMAKE_CURRENT_BINARY_DIR}/db_builtin.c)
	add_custom_command(OUTPUT ${db_sources}
		COMMAND ${CMAKE_COMMAND} "-Ddb_files=${db_files}" -Doutput=${db_sources}
			-Ddb_dir=${db_dir} -P ${CMAKE_CURRENT_LIST_FILE}
		DEPENDS ${db_files} ${CMAKE_CURRENT_LIST_FILE}
		COMMENT "Embedding the counter database" VERBATIM)
	return()
endif()

set(code "#include \"db.h\"\n\nconst struct hwcpc_db_file hwcpc_db_builtin[] = {\n")
foreach(path IN LISTS db_files)
	file(RELATIVE_PATH name ${db_dir} ${path})
	file(READ ${path} text)
	string(REGEX REPLACE "([\\\"?])" "\\\\\\1" text "${text}")
	string(REPLACE "\n" "\\n\"\n\"" text "${text}")
	string(APPEND code "{ \"${name}\",\n\"${text}\", NULL },\n")
endforeach()
file(WRITE ${output} "${code}{ NULL, NULL, NULL }\n};\n")
