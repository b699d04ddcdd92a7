/* The libraries behind the file formats, and what tells one build from another. */
#ifndef CMG_IO_VERSIONS_H
#define CMG_IO_VERSIONS_H

#include <stdio.h>

#include "io/hash.h"

/* A line for each. */
void cmg_print_io_versions(FILE *stream);

/* A digest of the sources and libraries that decide the labels' bits. The compiler and the
 * instruction set do not. */
cmg_digest cmg_build_identity(void);

#endif
