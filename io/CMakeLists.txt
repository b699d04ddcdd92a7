find_package(HDF5 1.10.5 REQUIRED COMPONENTS C HL)
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(cmg_io STATIC ${sources})
target_include_directories(cmg_io SYSTEM PUBLIC ${HDF5_INCLUDE_DIRS})
target_link_libraries(cmg_io PUBLIC cmg_core ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES}
                      PkgConfig::JANSSON PkgConfig::XXHASH Threads::Threads)

include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::XXHASH)
check_symbol_exists(XXH3_64bits_dispatch xxh_x86dispatch.h CMG_HAVE_XXH_DISPATCH)
unset(CMAKE_REQUIRED_LIBRARIES)
if(CMG_HAVE_XXH_DISPATCH)
  set_source_files_properties(hash.c PROPERTIES COMPILE_DEFINITIONS CMG_HAVE_XXH_DISPATCH)
endif()

if(HDF5_IS_PARALLEL)
  # Only the serial driver is used, but a parallel build's headers include mpi.h.
  find_package(MPI REQUIRED COMPONENTS C)
  target_link_libraries(cmg_io PUBLIC MPI::MPI_C)
endif()

# A folder that needs more libraries, or generated sources, says so itself.
file(GLOB parts CONFIGURE_DEPENDS */*.cmake scene/*/*.cmake store/*/*.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()
