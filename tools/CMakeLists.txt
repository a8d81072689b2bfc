# SPDX-License-Identifier: MIT

file(GLOB sources CONFIGURE_DEPENDS *.c)
include(page/embed.cmake)
# The fuzzers call the subcommands too.
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(hwcpc_subcommands STATIC ${sources} ${page_source})
target_link_libraries(hwcpc_subcommands PUBLIC hwcpc_static hwcpc_cjson m)
add_executable(hwcpc_command main.c)
set_target_properties(hwcpc_command PROPERTIES OUTPUT_NAME hwcpc)
target_link_libraries(hwcpc_command PRIVATE hwcpc_subcommands)

# Only the command links ncurses.
set(optional_includes "")
set(optional_libraries "")
find_optional(CURSES ncursesw curses.h newterm "\"top\": it needs libncurses-dev and pkg-config")
target_include_directories(hwcpc_subcommands SYSTEM PRIVATE ${optional_includes})
target_link_libraries(hwcpc_subcommands PRIVATE ${optional_libraries})
if(NOT CURSES_found)
	target_compile_definitions(hwcpc_subcommands PRIVATE HWCPC_NO_CURSES)
endif()

file(GLOB examples CONFIGURE_DEPENDS examples/*.c)
foreach(source ${examples})
	get_filename_component(example ${source} NAME_WE)
	add_executable(example-${example} ${source})
	target_link_libraries(example-${example} PRIVATE hwcpc_static)
endforeach()
