/* A scene compiled for labelling: its features, templates and shape pairs. */
#ifndef CMG_CORE_CATALOG_H
#define CMG_CORE_CATALOG_H

#include <math.h>

#include "core/pairs.h"
#include "core/text.h"

/* A box's faces come in the order xp xn yp yn zp zn. */
enum { CMG_FACE_COUNT = 6 };

typedef struct cmg_hull cmg_hull;           /* core/convex/convex.h */
typedef struct cmg_tile_plan cmg_tile_plan; /* core/kernels/plan.h */

typedef struct {
    int first_feature, feature_count; /* in cmg_catalog.features */
    int column;                       /* what a NULL cmg_poses.columns stands for */
    int rank;                         /* its place among the bodies' names, sorted by their bytes */
} cmg_catalog_body;

typedef struct {
    int body;
    int feature;    /* among its body's; the first of six if split; -1 if it does not collide */
    bool split;     /* a box with a feature for each face */
    float cutoff;   /* the default filled in */
    cmg_hull *hull; /* of a convex shape or a height field */
} cmg_catalog_shape;

typedef struct {
    int a, b; /* shapes of the pair's body A and body B */
} cmg_shape_pair;

/* Feature i of A with feature j of B is template first_template + i * (B's feature_count) + j. */
typedef struct {
    int a, b; /* bodies */
    int first_template, template_count;
    int first_shape_pair, shape_pair_count; /* those that the filter allows, A's shapes outermost */
} cmg_catalog_pair;

struct cmg_catalog {
    cmg_scene *scene;
    cmg_pair_rule rule;
    bool sparse; /* it has no pairs, shape pairs or templates listed, nor their names */
    double epsilon_on, epsilon_pen, min_contact_length;
    float max_gap; /* rounded up; INFINITY when unset */
    cmg_isa isa;   /* never CMG_ISA_BEST */

    cmg_catalog_body *bodies;  /* one for each of the scene's */
    cmg_catalog_shape *shapes; /* one for each of the scene's */
    cmg_catalog_pair *pairs;
    cmg_shape_pair *shape_pairs;
    int pair_count, shape_pair_count, template_count;

    cmg_strings features, pair_names, template_names;
    cmg_tile_plan *plan;
};

static inline bool cmg_in_band(float gap, double epsilon_on, double epsilon_pen) {
    return (double)gap >= -epsilon_pen && (double)gap < epsilon_on;
}

/* A gap below minus this depth sets CMG_ROW_TOO_DEEP. */
static inline double cmg_too_deep(double epsilon_pen) {
    return isinf(epsilon_pen) ? 0.01 : epsilon_pen;
}

/* How many templates a dense catalog would have, or any number above `bound` if it is more. Builds
 * nothing that is sized by them. -1 with the error filled if the options choose no pairs. */
int64_t cmg_count_templates(const cmg_scene *scene, const cmg_options *options, int64_t bound,
                            cmg_error *error);

/* The least float that is not below `value`. */
float cmg_round_up(double value);

/* The name of A's (side 0) or B's (side 1) feature in a template of the pair. */
const char *cmg_template_feature(const cmg_catalog *catalog, int pair, int id, int side);

/* Whether two catalogs can share a label file and a scratch: the same bodies, shapes and templates
 * by name, whatever their sizes. If not, the error names the first difference. */
bool cmg_catalogs_match(const cmg_catalog *first, const cmg_catalog *other, cmg_error *error);

#endif
