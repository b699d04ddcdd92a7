pkg_check_modules(LZF REQUIRED IMPORTED_TARGET liblzf)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
target_link_libraries(cmg_io PUBLIC PkgConfig::LZF PkgConfig::DEFLATE PkgConfig::ZIP ${CMAKE_DL_LIBS})
