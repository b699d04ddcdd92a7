/* Rows that are copied from parts, each block checked against its checksums on the way. */
#ifndef CMG_PIPELINE_LABEL_FROM_PARTS_H
#define CMG_PIPELINE_LABEL_FROM_PARTS_H

#include "pipeline/job/parts.h"
#include "pipeline/job/source.h"

cmg_source_of_rows cmg_rows_from_parts(cmg_parts *parts);

#endif
