# This test calls MuJoCo itself.
if(TARGET io_mjcf_random)
  target_include_directories(io_mjcf_random SYSTEM PRIVATE
                             $<TARGET_PROPERTY:cmg_scenes,INCLUDE_DIRECTORIES>)
endif()
