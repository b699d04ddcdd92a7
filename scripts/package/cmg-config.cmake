# find_package(cmg) gives the target cmg::cmg.
include("${CMAKE_CURRENT_LIST_DIR}/cmg-targets.cmake")
