# SPDX-License-Identifier: MIT

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(hwcpc_command ${sources})
set_target_properties(hwcpc_command PROPERTIES OUTPUT_NAME hwcpc)
target_link_libraries(hwcpc_command PRIVATE hwcpc_static hwcpc_cjson m)

file(GLOB examples CONFIGURE_DEPENDS examples/*.c)
foreach(source ${examples})
	get_filename_component(example ${source} NAME_WE)
	add_executable(example-${example} ${source})
	target_link_libraries(example-${example} PRIVATE hwcpc_static)
endforeach()
