/* The command line, parsed and checked. */
#ifndef CMG_PIPELINE_ARGUMENTS_H
#define CMG_PIPELINE_ARGUMENTS_H

#include "io/dataset/dataset.h"
#include "io/events/selection.h"

typedef enum {
    CMG_LABEL,
    CMG_DEMO,
    CMG_SHOW,
    CMG_INSPECT,
    CMG_BROADPHASE,
    CMG_MERGE,
    CMG_VERIFY,
    CMG_EVENTS,
    CMG_SELECT,
    CMG_ANALYZE,
    CMG_REPORT,
    CMG_COMMAND_COUNT
} cmg_command;

enum { CMG_TASK_STEP, CMG_TASK_PICK };

/* An option that was not given is NULL, NaN, false or the default noted. */
typedef struct {
    cmg_command command;
    bool help, version;
    bool named_command;
    char *command_line; /* quoted for a shell */

    /* input.inputs holds every command's operands; input.catalog holds --epsilon-on and --isa. */
    cmg_input input;
    const char *output;
    bool force, quiet;
    int64_t threads; /* 0 */

    bool candidates, contacts, no_gap, in_place, touches, no_touches;
    double slip;              /* CMG_DEFAULT_SLIP */
    int64_t part, part_count; /* 0, 0 */

    int task;                   /* demo */
    int64_t rows, shards, seed; /* 0, 1, 0 */

    const char *episode; /* show */
    int64_t row;

    const char *write_scene; /* inspect */

    int method; /* broadphase: a cmg_method */

    cmg_role_overrides roles; /* events and select */
    int64_t event_rows;       /* 0 */
    cmg_criteria criteria;
    const char *csv, *write_mask;
    bool write_signals;

    int level, standing; /* analyze, report and show: a cmg_level and a cmg_standing */
    double epsilon_off;
    int64_t min_rows; /* 0 if it is not given */
    bool json;
    const char *segments, *dot;
} cmg_arguments;

bool cmg_parse_arguments(int argc, char **argv, cmg_arguments *arguments, cmg_error *error);
void cmg_arguments_free(cmg_arguments *arguments);
const char *cmg_command_name(cmg_command command);

#endif
