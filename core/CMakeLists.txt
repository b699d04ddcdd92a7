set(CMAKE_C_VISIBILITY_PRESET hidden) # cmg.h marks what the shared library exports

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
add_library(cmg_core STATIC ${sources})
set_target_properties(cmg_core PROPERTIES OUTPUT_NAME cmg POSITION_INDEPENDENT_CODE ON)
target_link_libraries(cmg_core PUBLIC m)

include(kernels/kernels.cmake)
