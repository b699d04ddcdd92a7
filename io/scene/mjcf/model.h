/* What a loaded model holds. */
#ifndef CMG_IO_MJCF_MODEL_H
#define CMG_IO_MJCF_MODEL_H

#include "io/scene/mjcf/mjcf.h"
#include "io/scene/mjcf/skeleton.h"

struct cmg_model {
    mjModel *compiled;
    cmg_skeleton skeleton; /* for the moving bodies */
    cmg_scene *scene;
    int *body_ids;   /* [the scene's bodies]: MuJoCo's id */
    int *geom_shape; /* [MuJoCo's geoms]: the scene's shape, or -1 */
    int *moving_ids; /* [moving_count]: MuJoCo's id of each body that is not fixed */
    int moving_count, activation_count;
};

/* Lists the scene's pairs, and widens its shapes' masks to let the model's explicit pairs meet. */
bool cmg_model_add_pairs(cmg_model *model, cmg_error *error);

#endif
