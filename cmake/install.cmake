# SPDX-License-Identifier: MIT
# What is installed. The files that describe it find it relative to themselves, so it can move.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(HWCPC_TOOLS)
	install(TARGETS hwcpc_command)
	install(FILES packaging/completion.bash RENAME hwcpc
		DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
	# udev does not look here: the rule is for the owner to enable.
	install(FILES packaging/60-hwcpc.rules DESTINATION ${CMAKE_INSTALL_DATADIR}/hwcpc)
endif()
include(cmake/manuals.cmake)
install(TARGETS hwcpc hwcpc_static EXPORT hwcpc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/hwcpc.h TYPE INCLUDE)
install(DIRECTORY include/hwcpc include/uapi/linux TYPE INCLUDE)
install(FILES LICENSES/MIT TYPE DOC RENAME LICENSE)
install(FILES db/LICENSE TYPE DOC RENAME LICENSE.database)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hwcpc)
install(EXPORT hwcpc NAMESPACE hwcpc:: FILE hwcpc-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(hwcpc-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/hwcpc-config.cmake ${PROJECT_BINARY_DIR}/hwcpc-config-version.cmake
	DESTINATION ${package_dir})

file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(JOIN " " pc_private ${optional_libraries} -lm -pthread)
if(NOT HWCPC_CJSON_SOURCE)
	string(PREPEND pc_private "-lcjson ")
endif()
configure_file(cmake/hwcpc.pc.in hwcpc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hwcpc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
