/* The libraries behind the file formats. */
#ifndef CMG_IO_VERSIONS_H
#define CMG_IO_VERSIONS_H

#include <stdio.h>

/* A line for each. */
void cmg_print_io_versions(FILE *stream);

#endif
