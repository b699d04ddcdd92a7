/* The commands. A failure is returned, and the caller prints it once. */
#ifndef CMG_PIPELINE_COMMANDS_H
#define CMG_PIPELINE_COMMANDS_H

#include "pipeline/mpi/team.h"
#include "pipeline/terminal/arguments.h"

/* All ranks run these, and return the same result. */
bool cmg_run_label(const cmg_arguments *arguments, const cmg_team *team, cmg_error *error);
bool cmg_run_merge(const cmg_arguments *arguments, const cmg_team *team, cmg_error *error);
bool cmg_run_verify(const cmg_arguments *arguments, const cmg_team *team, cmg_error *error);
bool cmg_run_broadphase(const cmg_arguments *arguments, const cmg_team *team, cmg_error *error);

/* Rank 0 runs these alone. */
bool cmg_run_demo(const cmg_arguments *arguments, cmg_error *error);
bool cmg_run_show(const cmg_arguments *arguments, cmg_error *error);
bool cmg_run_inspect(const cmg_arguments *arguments, cmg_error *error);
bool cmg_run_events(const cmg_arguments *arguments, cmg_error *error);
bool cmg_run_select(const cmg_arguments *arguments, cmg_error *error);
bool cmg_run_analyze(const cmg_arguments *arguments, cmg_error *error);
bool cmg_run_report(const cmg_arguments *arguments, cmg_error *error);

#endif
