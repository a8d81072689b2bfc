# SPDX-License-Identifier: MIT
# Another project, which uses an installed hwcpc or, given HWCPC_TREE, builds its own.
cmake_minimum_required(VERSION 3.16)
project(program LANGUAGES C)

if(HWCPC_TREE)
	add_subdirectory(${HWCPC_TREE} hwcpc)
else()
	find_package(hwcpc 0.1 REQUIRED)
endif()

add_executable(shared main.c)
target_link_libraries(shared PRIVATE hwcpc::hwcpc)
add_executable(static main.c)
target_link_libraries(static PRIVATE hwcpc::hwcpc_static)
