# A library for LD_PRELOAD that makes the program fail at a chosen point, so it needs no test hooks.
if(TARGET cmg-batch)
  add_library(cmg_faults MODULE ${CMAKE_CURRENT_LIST_DIR}/faults.c)
  target_link_libraries(cmg_faults PRIVATE ${CMAKE_DL_LIBS} pthread)
  set_target_properties(cmg_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
