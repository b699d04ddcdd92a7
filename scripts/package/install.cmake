# What `cmake --install`, `cpack` and `pip install` deliver. Every installed file finds the others
# by a relative path, so the prefix may be chosen at install time, and moved afterwards.
include(CMakePackageConfigHelpers)

set(CMG_PYTHON_DIR lib/python3/dist-packages CACHE STRING
    "Where the Python package is installed, relative to the prefix")
set(package_files ${PROJECT_BINARY_DIR}/package)
set(cmake_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/cmg)

# The shared library lies within the Python package, which so finds it wherever it is put.
if(TARGET cmg_shared)
  set_target_properties(cmg_shared PROPERTIES EXPORT_NAME shared INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS cmg_shared EXPORT cmg LIBRARY DESTINATION ${CMG_PYTHON_DIR}/cmg_labels
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY scripts/cmg_labels DESTINATION ${CMG_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)
  if(SKBUILD)
    return()
  endif()
  install(CODE "set(python_dir [[${CMG_PYTHON_DIR}]])")
  install(SCRIPT scripts/package/python_path.cmake)
endif()

set_target_properties(cmg_core PROPERTIES EXPORT_NAME cmg)
install(TARGETS cmg_core EXPORT cmg INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES core/cmg.h TYPE INCLUDE)
install(EXPORT cmg NAMESPACE cmg:: FILE cmg-targets.cmake DESTINATION ${cmake_package_dir})
# Programs that were written for an older version still compile.
write_basic_package_version_file(${package_files}/cmg-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES scripts/package/cmg-config.cmake ${package_files}/cmg-config-version.cmake
        DESTINATION ${cmake_package_dir})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(scripts/package/cmg.pc.in ${package_files}/cmg.pc @ONLY)
install(FILES ${package_files}/cmg.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT TARGET cmg-batch)
  return()
endif()

# A cluster's MPI and HDF5 lie outside the loader's search path; the program remembers where.
set_target_properties(cmg-batch PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS cmg-batch)
install(FILES docs/cmg-batch.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES scripts/package/completion.bash RENAME cmg-batch
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY scripts/slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/cmg-batch
        FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                         WORLD_EXECUTE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN "*.1" EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "cmg-batch maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Tells, for every row of poses, which features of which bodies touch. It runs
under mpirun, under srun and on its own. The package includes the C library,
the Slurm job scripts and a Python package.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Assimp is loaded when it is needed, so dpkg-shlibdeps does not see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, libassimp${CMG_ASSIMP_SOVERSION}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-h5py, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-pandas, slurm-client")
include(CPack)
