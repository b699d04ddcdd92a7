/* HDF5 trusts its metadata, and may crash or spin on a file in which one byte of it is wrong. */
#ifndef CMG_PIPELINE_VERIFY_ISOLATE_H
#define CMG_PIPELINE_VERIFY_ISOLATE_H

#include "core/error.h"

typedef enum { CMG_CHECK_PASSED, CMG_CHECK_FAILED, CMG_CHECK_CRASHED } cmg_outcome;

/* Runs `check` in a child process, for at most `seconds` of processor time. The error is filled
 * only for CMG_CHECK_FAILED. */
cmg_outcome cmg_run_isolated(bool (*check)(const char *path, cmg_error *error), const char *path,
                             int64_t seconds, cmg_error *error);

#endif
