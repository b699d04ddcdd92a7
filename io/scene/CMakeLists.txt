# The scene loader, with the plain helpers of io/. It needs neither HDF5 nor MPI.
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
pkg_check_modules(LIBXML2 REQUIRED IMPORTED_TARGET GLOBAL libxml-2.0)
pkg_check_modules(QHULL REQUIRED IMPORTED_TARGET GLOBAL qhull_r)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

# All but mjcf/, which each of the two libraries below builds for its own MuJoCo.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^mjcf/")
add_library(cmg_loader OBJECT ${sources} ../files.c ../hash.c ../text_file.c)
target_link_libraries(cmg_loader PUBLIC PkgConfig::JANSSON PkgConfig::XXHASH PkgConfig::LIBXML2
                      PkgConfig::QHULL Threads::Threads)

# Where libxml2 comes with GNU libiconv, as in a conda environment, that header hides the C
# library's, and its functions have other names.
find_library(CMG_ICONV iconv HINTS ${LIBXML2_LIBRARY_DIRS} NO_DEFAULT_PATH)
if(CMG_ICONV)
  target_link_libraries(cmg_loader PUBLIC ${CMG_ICONV})
endif()

add_library(cmg_scenes STATIC)
target_link_libraries(cmg_scenes PUBLIC cmg_loader cmg_core)

# It exports what core/cmg.h declares, and nothing else.
add_library(cmg_shared SHARED)
set_target_properties(cmg_shared PROPERTIES OUTPUT_NAME cmg
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(cmg_shared PRIVATE cmg_loader -Wl,--whole-archive cmg_core
                      -Wl,--no-whole-archive)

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
