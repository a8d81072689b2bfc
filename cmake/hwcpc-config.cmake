# SPDX-License-Identifier: MIT
# Defines hwcpc::hwcpc, the shared library, and hwcpc::hwcpc_static.
include("${CMAKE_CURRENT_LIST_DIR}/hwcpc-targets.cmake")
