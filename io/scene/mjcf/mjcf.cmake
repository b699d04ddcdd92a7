option(CMG_MUJOCO "Read MJCF models when MuJoCo is installed" ON)
include(CheckCSourceRuns)

# Sets NAME_INCLUDE and NAME_LIBRARY to the MuJoCo under ROOT, or else the system's. It goes by
# header and library, since MuJoCo's own releases come without a CMake package.
function(cmg_find_mujoco name root)
  # What was found under another root is stale.
  if(NOT "${root}" STREQUAL "${${name}_SEARCHED}")
    foreach(result INCLUDE LIBRARY LOADS)
      unset(${name}_${result} CACHE)
    endforeach()
    set(${name}_SEARCHED "${root}" CACHE INTERNAL "")
  endif()
  find_path(${name}_INCLUDE mujoco/mujoco.h HINTS ${root} PATH_SUFFIXES include)
  find_library(${name}_LIBRARY mujoco HINTS ${root} PATH_SUFFIXES lib)
endfunction()

# Builds this folder into TARGET, for what cmg_find_mujoco(NAME) found.
function(cmg_add_mjcf target scope reader name)
  if(NOT (CMG_MUJOCO AND ${name}_INCLUDE AND ${name}_LIBRARY))
    message(STATUS "${reader} reads no MJCF models: they need libmujoco-dev and CMG_MUJOCO=ON")
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/mjcf.c)
    return()
  endif()
  message(STATUS "${reader} reads MJCF models with ${${name}_LIBRARY}")
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*.c)
  target_sources(${target} PRIVATE ${sources})
  target_compile_definitions(${target} ${scope} CMG_WITH_MUJOCO)
  pkg_check_modules(LIBPNG REQUIRED IMPORTED_TARGET GLOBAL libpng)
  target_link_libraries(${target} ${scope} PkgConfig::LIBPNG)
  # Its headers come first and alone, since another library's folder may hold those of another
  # MuJoCo, and its own those of other libraries. The folder's name differs with the MuJoCo, or a
  # compiler cache would serve the objects of one for the other.
  string(MD5 place ${${name}_INCLUDE})
  set(headers ${CMAKE_CURRENT_BINARY_DIR}/include-${place})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${${name}_INCLUDE}/mujoco ${headers}/mujoco SYMBOLIC)
  target_include_directories(${target} SYSTEM BEFORE PRIVATE ${headers})
  if(NOT ${name}_SEARCHED)
    target_link_libraries(${target} ${scope} ${${name}_LIBRARY})
    return()
  endif()
  # MuJoCo may share its folder with other builds of HDF5, curl and the like, as in a conda
  # environment. It is searched last, so that it hides nothing of the system's.
  get_filename_component(mujoco_folder ${${name}_LIBRARY} DIRECTORY)
  foreach(folder IN LISTS CMAKE_C_IMPLICIT_LINK_DIRECTORIES mujoco_folder)
    target_link_options(${target} ${scope} LINKER:-rpath,${folder})
  endforeach()
  target_link_options(${target} ${scope} LINKER:--allow-shlib-undefined)
  # As a flag, so that CMake does not order the search path again.
  target_link_libraries(${target} ${scope} -Wl,${${name}_LIBRARY})
endfunction()

# -DCMG_MUJOCO_ROOT=DIR picks another installation. A wheel takes that of its conda environment.
set(python_root "")
if(SKBUILD)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(sys.base_prefix, end='')"
                  OUTPUT_VARIABLE python_root)
  if(NOT CMG_MUJOCO_ROOT AND EXISTS ${python_root}/conda-meta
     AND EXISTS ${python_root}/lib/libmujoco.so)
    set(CMG_MUJOCO_ROOT ${python_root})
  endif()
endif()
cmg_find_mujoco(CMG_MUJOCO "${CMG_MUJOCO_ROOT}")
cmg_add_mjcf(cmg_scenes PUBLIC "The program" CMG_MUJOCO)

# The shared library joins a process that may already have the system's C++ runtime, which can be
# too old for a MuJoCo from elsewhere. It then takes the system's MuJoCo.
set(shared_mujoco CMG_MUJOCO)
if(CMG_MUJOCO_ROOT AND CMG_MUJOCO_LIBRARY AND NOT CMG_MUJOCO_ROOT STREQUAL python_root)
  set(CMAKE_REQUIRED_LIBRARIES ${CMAKE_DL_LIBS})
  check_c_source_runs("
    #include <dlfcn.h>
    int main(void) {
      dlopen(\"libstdc++.so.6\", RTLD_NOW);
      return !dlopen(\"${CMG_MUJOCO_LIBRARY}\", RTLD_NOW);
    }" CMG_MUJOCO_LOADS)
  unset(CMAKE_REQUIRED_LIBRARIES)
  if(NOT CMG_MUJOCO_LOADS)
    set(shared_mujoco CMG_SYSTEM_MUJOCO)
    cmg_find_mujoco(CMG_SYSTEM_MUJOCO "")
  endif()
endif()
cmg_add_mjcf(cmg_shared PRIVATE "The shared library" ${shared_mujoco})
