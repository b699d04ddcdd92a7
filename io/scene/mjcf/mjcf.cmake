option(CMG_MUJOCO "Read MJCF models when MuJoCo is installed" ON)

# By header and library, since MuJoCo's own releases come without a CMake package.
# -DCMG_MUJOCO_ROOT=DIR picks another installation.
if(CMG_MUJOCO)
  # What was found under another root is stale.
  if(NOT "${CMG_MUJOCO_ROOT}" STREQUAL "${CMG_MUJOCO_SEARCHED}")
    unset(CMG_MUJOCO_INCLUDE CACHE)
    unset(CMG_MUJOCO_LIBRARY CACHE)
    set(CMG_MUJOCO_SEARCHED "${CMG_MUJOCO_ROOT}" CACHE INTERNAL "")
  endif()
  find_path(CMG_MUJOCO_INCLUDE mujoco/mujoco.h HINTS ${CMG_MUJOCO_ROOT} PATH_SUFFIXES include)
  find_library(CMG_MUJOCO_LIBRARY mujoco HINTS ${CMG_MUJOCO_ROOT} PATH_SUFFIXES lib)
endif()

if(CMG_MUJOCO AND CMG_MUJOCO_INCLUDE AND CMG_MUJOCO_LIBRARY)
  message(STATUS "MJCF models are read with ${CMG_MUJOCO_LIBRARY}")
  target_compile_definitions(cmg_scenes PUBLIC CMG_WITH_MUJOCO)
  pkg_check_modules(LIBPNG REQUIRED IMPORTED_TARGET GLOBAL libpng)
  target_link_libraries(cmg_scenes PUBLIC PkgConfig::LIBPNG)
  # MuJoCo may share its folders with other builds of HDF5, curl and the like, as in a conda
  # environment. They are searched last, so that they hide nothing of the system's.
  if(CMG_MUJOCO_ROOT)
    file(CREATE_LINK ${CMG_MUJOCO_INCLUDE}/mujoco ${CMAKE_CURRENT_BINARY_DIR}/mujoco SYMBOLIC)
    target_include_directories(cmg_scenes SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    get_filename_component(mujoco_folder ${CMG_MUJOCO_LIBRARY} DIRECTORY)
    foreach(folder IN LISTS CMAKE_C_IMPLICIT_LINK_DIRECTORIES mujoco_folder)
      target_link_options(cmg_scenes PUBLIC LINKER:-rpath,${folder})
    endforeach()
    target_link_options(cmg_scenes PUBLIC LINKER:--allow-shlib-undefined)
    # As a flag, so that CMake does not order the search path again.
    target_link_libraries(cmg_scenes PUBLIC -Wl,${CMG_MUJOCO_LIBRARY})
  else()
    target_link_libraries(cmg_scenes PUBLIC ${CMG_MUJOCO_LIBRARY})
    target_include_directories(cmg_scenes SYSTEM PRIVATE ${CMG_MUJOCO_INCLUDE})
  endif()
else()
  message(STATUS "MJCF models are left out: they need libmujoco-dev and CMG_MUJOCO=ON")
  file(GLOB need_mujoco ${CMAKE_CURRENT_LIST_DIR}/*.c)
  list(REMOVE_ITEM need_mujoco ${CMAKE_CURRENT_LIST_DIR}/mjcf.c)
  set_source_files_properties(${need_mujoco} PROPERTIES HEADER_FILE_ONLY ON)
endif()
