find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(cmg_pipeline STATIC ${sources})
target_link_libraries(cmg_pipeline PUBLIC cmg_io MPI::MPI_C OpenMP::OpenMP_C)

add_executable(cmg-batch main.c)
target_link_libraries(cmg-batch PRIVATE cmg_pipeline)
add_dependencies(cmg-batch cmg_shared) # for scripts/cmg_labels
set_target_properties(cmg-batch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
