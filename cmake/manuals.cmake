# SPDX-License-Identifier: MIT
# The manual pages. Those of the command are made from its help, so it must be able to run here.

configure_file(packaging/libhwcpc.3.in man/man3/libhwcpc.3 @ONLY)
configure_file(packaging/hwcpc.4.in man/man4/hwcpc.4 @ONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/man/ TYPE MAN)

if(NOT HWCPC_TOOLS OR CMAKE_CROSSCOMPILING)
	return()
endif()
find_program(HWCPC_HELP2MAN help2man)
if(NOT HWCPC_HELP2MAN)
	message(STATUS "hwcpc leaves out the command's manual pages: they need help2man")
	return()
endif()
set(make_manuals ${PROJECT_SOURCE_DIR}/packaging/make-manuals)
add_custom_command(OUTPUT man/man1/hwcpc.1 DEPENDS hwcpc_command ${make_manuals} VERBATIM
		   COMMAND ${make_manuals} $<TARGET_FILE:hwcpc_command> man/man1)
add_custom_target(hwcpc_manuals ALL DEPENDS man/man1/hwcpc.1)
