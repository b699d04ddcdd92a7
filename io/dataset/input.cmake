pkg_check_modules(LZF REQUIRED IMPORTED_TARGET liblzf)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
target_link_libraries(cmg_io PUBLIC PkgConfig::LZF PkgConfig::DEFLATE)
