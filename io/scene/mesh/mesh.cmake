# Assimp is not linked: mesh_file.c loads it, by the name that holds for its whole major version.
pkg_check_modules(ASSIMP REQUIRED assimp>=5.1)
find_library(CMG_ASSIMP_LIBRARY assimp HINTS ${ASSIMP_LIBRARY_DIRS} REQUIRED)
get_filename_component(assimp_library ${CMG_ASSIMP_LIBRARY} REALPATH)
string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" assimp_library ${assimp_library})
string(REGEX MATCH "[0-9]+$" soversion ${assimp_library})
set(CMG_ASSIMP_SOVERSION "${soversion}" PARENT_SCOPE)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/mesh_file.c PROPERTIES
  INCLUDE_DIRECTORIES "${ASSIMP_INCLUDE_DIRS}"
  COMPILE_DEFINITIONS
  "CMG_ASSIMP_LIBRARY=\"${assimp_library}\";CMG_ASSIMP_VERSION=\"${ASSIMP_VERSION}\"")
target_link_libraries(cmg_loader PUBLIC ${CMAKE_DL_LIBS})
