# This test calls MuJoCo itself.
target_include_directories(io_mjcf_random SYSTEM PRIVATE
                           $<TARGET_PROPERTY:cmg_scenes,INCLUDE_DIRECTORIES>)
