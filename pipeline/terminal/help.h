/* --help and --version. */
#ifndef CMG_PIPELINE_HELP_H
#define CMG_PIPELINE_HELP_H

#include "pipeline/terminal/arguments.h"

void cmg_print_help(const cmg_arguments *arguments);
void cmg_print_version(void);

#endif
