/* The name and the header of the label file that a command makes of a dataset. */
#ifndef CMG_PIPELINE_LABEL_DESCRIBE_H
#define CMG_PIPELINE_LABEL_DESCRIBE_H

#include "io/labels/label_file.h"
#include "pipeline/terminal/arguments.h"

/* For the caller to free. */
char *cmg_output_name(const cmg_arguments *arguments, const cmg_dataset *dataset, cmg_error *error);

/* The header is the caller's to free, whatever the result. */
bool cmg_describe_labels(const cmg_arguments *arguments, const cmg_dataset *dataset,
                         const char *output, cmg_label_header *header, cmg_error *error);

/* Adds a line to `skipped`, unless it is there or the list is full. */
bool cmg_list_skipped(cmg_label_header *header, const char *line, cmg_error *error);

/* The directory that a label file's paths start from, for the caller to free. */
char *cmg_output_directory(const char *output, cmg_error *error);

bool cmg_stores_touches(const cmg_arguments *arguments, const cmg_dataset *dataset);

#endif
