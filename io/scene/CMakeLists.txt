# The scene loader, with the plain helpers of io/. It needs neither HDF5 nor MPI.
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
pkg_check_modules(LIBXML2 REQUIRED IMPORTED_TARGET GLOBAL libxml-2.0)
pkg_check_modules(QHULL REQUIRED IMPORTED_TARGET GLOBAL qhull_r)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(cmg_scenes STATIC ${sources} ../files.c ../hash.c ../text_file.c)
set_target_properties(cmg_scenes PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(cmg_scenes PUBLIC cmg_core PkgConfig::JANSSON PkgConfig::XXHASH
                      PkgConfig::LIBXML2 PkgConfig::QHULL Threads::Threads)

include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::XXHASH)
check_symbol_exists(XXH3_64bits_dispatch xxh_x86dispatch.h CMG_HAVE_XXH_DISPATCH)
unset(CMAKE_REQUIRED_LIBRARIES)
if(CMG_HAVE_XXH_DISPATCH)
  set_source_files_properties(../hash.c PROPERTIES COMPILE_DEFINITIONS CMG_HAVE_XXH_DISPATCH)
endif()

# A folder that needs more libraries says so itself.
file(GLOB parts CONFIGURE_DEPENDS */*.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()
