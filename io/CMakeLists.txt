find_package(HDF5 1.10.5 REQUIRED COMPONENTS C HL)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^(scene/|(files|hash|text_file)[.]c$)") # those of cmg_scenes
add_library(cmg_io STATIC ${sources})
target_include_directories(cmg_io SYSTEM PUBLIC ${HDF5_INCLUDE_DIRS})
target_link_libraries(cmg_io PUBLIC cmg_scenes ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES})

if(HDF5_IS_PARALLEL)
  # Only the serial driver is used, but a parallel build's headers include mpi.h.
  find_package(MPI REQUIRED COMPONENTS C)
  target_link_libraries(cmg_io PUBLIC MPI::MPI_C)
endif()

# A folder that needs more libraries, or generated sources, says so itself.
file(GLOB parts CONFIGURE_DEPENDS */*.cmake store/*/*.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()
