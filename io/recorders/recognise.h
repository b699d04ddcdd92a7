/* Which program wrote a file, and what that says about its quaternions. */
#ifndef CMG_IO_RECOGNISE_H
#define CMG_IO_RECOGNISE_H

#include "io/recorders/recorder.h"
#include "io/store/walk.h"

/* The recording from `group` down. `outer` is that around the group, or NULL at the root: a whole
 * recording, or one robosuite episode, may have been copied or linked into another file. */
cmg_recording cmg_recognise(cmg_place group, const cmg_recording *outer);
/* The same for the object at a full path, without a walk down to it. */
cmg_recording cmg_recording_at(cmg_place object, const cmg_recording *root);
/* Another that needs freeing. */
cmg_recording cmg_recording_copy(const cmg_recording *recording);
void cmg_recording_free(cmg_recording *recording);

/* The recording at each depth of a walk. It starts zeroed. */
typedef struct {
    cmg_recording at[CMG_MAX_GROUP_DEPTH + 1];
} cmg_recording_stack;

/* For a visitor. The result holds until the walk leaves the group. */
const cmg_recording *cmg_enter_group(cmg_recording_stack *stack, const cmg_group *group);
void cmg_leave_groups(cmg_recording_stack *stack);

/* For the dataset at this full path, when neither the scene nor the user gives the order. */
cmg_order_choice cmg_usual_order(const cmg_recording *recording, const char *path);
/* The same for an open array. Behind a link, the place that really holds the values decides, if its
 * recorder is known. A virtual dataset over a known recorder's files has no order of its own, and
 * `files` are those that its proof listed. */
cmg_order_choice cmg_recorded_order(const cmg_recording *recording, const cmg_array *array,
                                    bool is_linked, const cmg_strings *files);

/* Whether a group is never an episode, whatever it holds. */
bool cmg_passes_over(const cmg_recording *recording, const char *path);

#endif
