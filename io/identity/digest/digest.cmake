# Writes a C file OUTPUT that holds one hash of the contents of FILES.
foreach(file IN LISTS FILES)
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 digest "${hashes}")
file(WRITE ${OUTPUT} "const char CMG_SOURCE_DIGEST[] = \"${digest}\";\n")
