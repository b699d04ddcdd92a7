# A library for LD_PRELOAD that passes a local disk off as NFS.
if(TARGET cmg-batch)
  add_library(cmg_nfs MODULE ${CMAKE_CURRENT_LIST_DIR}/nfs.c)
  set_target_properties(cmg_nfs PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
