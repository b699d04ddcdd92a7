add_library(cmg_kernel_testing STATIC ${CMAKE_CURRENT_LIST_DIR}/kernel_testing.c)
target_link_libraries(cmg_kernel_testing PUBLIC cmg_test_support cmg_core)

file(GLOB kernel_tests CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/test_kernel_*.c)
add_custom_target(kernel_tests)
foreach(source IN LISTS kernel_tests)
  get_filename_component(name ${source} NAME_WE)
  string(REGEX REPLACE "^test" core name ${name})
  target_link_libraries(${name} PRIVATE cmg_kernel_testing)
  target_compile_definitions(${name} PRIVATE TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
  add_dependencies(kernel_tests ${name})
endforeach()

# Few machines that run the tests have AVX-512, but any can run its 16 lanes.
file(GLOB wide_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/kernels/lanes/*.c)
cmg_lane_library(cmg_lanes wide ${wide_sources})
target_sources(core_kernel_builds PRIVATE $<TARGET_OBJECTS:cmg_lanes_wide>)
