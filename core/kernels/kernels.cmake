# Makes the object library NAME_BUILD from sources that include core/kernels/lanes.h.
function(cmg_lane_library name build)
  set(baseline -DCMG_LANES=4)
  set(neon -DCMG_LANES=4 -DCMG_USE_NEON)
  set(avx2 -DCMG_LANES=8 -mavx2)
  set(avx512 -DCMG_LANES=16 -mavx512f -mavx512dq -mavx512vl -mavx512bw)
  # For tests: the width of AVX-512 on any processor. Optimising such vectors takes minutes.
  set(wide -DCMG_LANES=16 -O0)
  add_library(${name}_${build} OBJECT ${ARGN})
  # Vectors wider than a register pass only within one build, so their calling convention is moot.
  target_compile_options(${name}_${build} PRIVATE -DCMG_BUILD=${build} ${${build}} -Wno-psabi)
  set_target_properties(${name}_${build} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

# cmg_add_lane_sources(NAME SOURCE...) builds the sources into libcmg once for each instruction set
# of the target's architecture. core/isa.h shows how to name and choose their functions.
function(cmg_add_lane_sources name)
  set(builds baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    list(APPEND builds avx2 avx512)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    list(APPEND builds neon)
  endif()
  foreach(build IN LISTS builds)
    cmg_lane_library(${name} ${build} ${ARGN})
    target_sources(cmg_core PRIVATE $<TARGET_OBJECTS:${name}_${build}>)
  endforeach()
endfunction()

# Whatever lies in a folder core/*/lanes is built that way.
file(GLOB lane_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/*/lanes/*.c)
if(lane_sources)
  cmg_add_lane_sources(cmg_lanes ${lane_sources})
endif()
