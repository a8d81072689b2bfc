# SPDX-License-Identifier: MIT
# Sets page_source to a generated C file that holds the page of "report --html", or an empty string
# if there is no chart library. The build runs this same file as a script to write it.

set(page_dir ${CMAKE_CURRENT_LIST_DIR})

if(NOT CMAKE_SCRIPT_MODE_FILE)
	file(GLOB page_files CONFIGURE_DEPENDS ${page_dir}/*)
	if(HWCPC_DYGRAPHS)
		list(APPEND page_files ${HWCPC_DYGRAPHS})
	endif()
	set(page_source ${CMAKE_CURRENT_BINARY_DIR}/page.c)
	add_custom_command(OUTPUT ${page_source}
		COMMAND ${CMAKE_COMMAND} -Ddygraphs=${HWCPC_DYGRAPHS} -Doutput=${page_source}
			-P ${CMAKE_CURRENT_LIST_FILE}
		DEPENDS ${page_files} COMMENT "Embedding the report's page" VERBATIM)
	return()
endif()

# The page's policy lets only the script with this hash run.
function(sha256_in_base64 result text)
	set(digits ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
	string(SHA256 hex "${text}")
	foreach(start RANGE 0 63 3)
		string(SUBSTRING ${hex}00 ${start} 3 bits)
		foreach(shift 6 0)
			math(EXPR index "0x${bits} >> ${shift} & 63")
			string(SUBSTRING ${digits} ${index} 1 digit)
			string(APPEND encoded ${digit})
		endforeach()
	endforeach()
	string(REGEX REPLACE "A$" "=" encoded ${encoded})
	set(${result} ${encoded} PARENT_SCOPE)
endfunction()

if(dygraphs)
	file(READ ${dygraphs} script)
	string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" script "${script}")
	foreach(name format data view plot timeline charts main)
		file(READ ${page_dir}/${name}.js text)
		string(APPEND script "\n${text}")
	endforeach()
	sha256_in_base64(script_hash "${script}")
	file(READ ${page_dir}/style.css style)
	configure_file(${page_dir}/page.html ${output}.html @ONLY)
	file(READ ${output}.html bytes HEX)
	string(REGEX REPLACE "(..)" "0x\\1,\n" bytes "${bytes}")
endif()
file(WRITE ${output} "const unsigned char html_template[] = {\n${bytes}0 };\n")
