# find_package(cmg) gives the targets cmg::cmg and, with the mechanisms too, cmg::shared.
include("${CMAKE_CURRENT_LIST_DIR}/cmg-targets.cmake")
