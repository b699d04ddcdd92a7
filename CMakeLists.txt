cmake_minimum_required(VERSION 3.18)
project(cmg-batch VERSION 2.0.0 LANGUAGES C
        DESCRIPTION "Contact labels for HDF5 datasets of rigid-body poses")

option(CMG_WERROR "Treat warnings as errors" OFF)
option(CMG_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CMG_TESTS "Build the tests when cmocka is installed" ON)
option(CMG_PROGRAM "Build the program, which needs MPI and HDF5, as well as the libraries" ON)
option(CMG_CORE_ONLY "Build only the static libcmg, which needs no other library" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Fused multiply-add would make the bits depend on the instruction set, and square roots stay
# scalar while they have to set errno.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 CMG_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})
if(CMG_WERROR)
  add_compile_options(-Werror)
endif()
if(CMG_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  # On seeing this macro, MuJoCo 3's header expects a sanitized MuJoCo, and GCC cannot compile it.
  add_compile_options(-U__SANITIZE_ADDRESS__)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)

add_subdirectory(core)
if(NOT CMG_CORE_ONLY)
  add_subdirectory(io/scene)
endif()
if(CMG_PROGRAM AND NOT CMG_CORE_ONLY)
  add_subdirectory(io)
  add_subdirectory(pipeline)
endif()
if(CMG_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(scripts/package/install.cmake)
