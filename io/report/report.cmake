# The page's source files become two C arrays: what comes before the data, and what comes after.
file(GLOB page_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page/*)
set(page_source ${CMAKE_CURRENT_BINARY_DIR}/report_page.c)
add_custom_command(
  OUTPUT ${page_source}
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_LIST_DIR}/page -DOUTPUT=${page_source}
          -P ${CMAKE_CURRENT_LIST_DIR}/embed/embed.cmake
  DEPENDS ${page_files} ${CMAKE_CURRENT_LIST_DIR}/embed/embed.cmake
  COMMENT "Embedding the report's page"
  VERBATIM)
target_sources(cmg_io PRIVATE ${page_source})
