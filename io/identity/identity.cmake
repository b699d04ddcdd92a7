# Drafts and parts join only if the same sources made them; see cmg_build_identity.
file(GLOB_RECURSE deciding CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/*.[ch]
     ${PROJECT_SOURCE_DIR}/io/*.[ch] ${PROJECT_SOURCE_DIR}/io/recorders/*.json
     ${PROJECT_SOURCE_DIR}/pipeline/job/*.[ch])
list(FILTER deciding EXCLUDE REGEX "/(core|io)/(analysis|report|inspect|demo|boxes)/[^/]*$")
set(digest_source ${CMAKE_CURRENT_BINARY_DIR}/source_digest.c)
add_custom_command(
  OUTPUT ${digest_source}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${deciding}" -DOUTPUT=${digest_source}
          -P ${CMAKE_CURRENT_LIST_DIR}/digest/digest.cmake
  DEPENDS ${deciding} ${CMAKE_CURRENT_LIST_DIR}/digest/digest.cmake
  COMMENT "Hashing the sources"
  VERBATIM)
target_sources(cmg_io PRIVATE ${digest_source})
