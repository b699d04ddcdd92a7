/* Where a recorder keeps its bodies and robots, if it has a dataset for each, by name. */
#ifndef CMG_IO_RECORDERS_NAMED_STATES_H
#define CMG_IO_RECORDERS_NAMED_STATES_H

#include "io/recorders/recorder.h"

typedef struct {
    const char *model; /* the end of its file's path; NULL if the robot is not known */
    const char *note;  /* where the simulator keeps it */
} cmg_known_robot;

/* Paths start from the episode's group. */
typedef struct cmg_named_states {
    const char *bodies, *robots; /* groups with a member for each */
    const char *pose, *joints;   /* these follow a member's name in its datasets' paths */
    int joints_column;
    bool has_velocities;   /* one for each joint, after their positions */
    bool has_markers;      /* which are among the bodies, and touch nothing */
    const char *hand;      /* a dataset that may hold the hand's position */
    const char *furniture; /* a scene of what most of its tasks have */
    cmg_known_robot (*know_robot)(const cmg_recording *recording, const char *name);
} cmg_named_states;

extern const cmg_named_states CMG_MANISKILL_STATES, CMG_ISAAC_LAB_STATES;

/* The members of a group of the episode; none if it lacks the group. Free them on failure too. */
bool cmg_list_within(cmg_place episode, const char *name, cmg_members *members, cmg_error *error);

#endif
