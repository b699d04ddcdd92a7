/* libcmg: which features of which rigid bodies touch, for many rows of poses.
 *
 * Units are metres and radians. No function prints, exits or starts a thread. A catalog is const
 * once made, so threads may share it, each with a scratch of its own. The shared library has all of
 * this; the static one, which needs no other library, has all but the mechanisms. */
#ifndef CMG_H
#define CMG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

const char *cmg_version(void);

/* ---- Errors ---- */

/* The values are the program's exit statuses. */
typedef enum { CMG_OK = 0, CMG_FAILURE = 1, CMG_BAD_INPUT = 2, CMG_STOPPED = 75 } cmg_status;

/* Filled by a function that returns false or NULL: the place, the cause and the way out. */
typedef struct {
    cmg_status status;
    char message[2048];
} cmg_error;

/* ---- Scenes ---- */

enum {
    CMG_MAX_BODIES = 4096,
    CMG_MAX_SHAPES = 65536,
    CMG_MAX_SHAPE_PAIRS = 4194304, /* of a dense catalog */
    CMG_MAX_TEMPLATES = 1048576,   /* likewise */
    CMG_MAX_HULL_VERTICES = 100000,
    CMG_MAX_HEIGHTS = 16777216,
    CMG_MAX_NAME_BYTES = 255
};

typedef struct {
    double position[3];
    double quaternion[4]; /* w, x, y, z */
} cmg_pose;

typedef enum {
    CMG_SPHERE,       /* radius */
    CMG_BOX,          /* half_extents */
    CMG_RECTANGLE,    /* half_extents[0..1], in its xy plane */
    CMG_PLANE,        /* the half-space z <= 0 */
    CMG_CAPSULE,      /* radius, half_length along z */
    CMG_CYLINDER,     /* radius, half_length along z */
    CMG_CONVEX,       /* the hull of vertices */
    CMG_ELLIPSOID,    /* half_extents */
    CMG_HEIGHT_FIELD, /* heights over half_extents[0..1], solid down to z = -base */
    CMG_SHAPE_TYPE_COUNT
} cmg_shape_type;

typedef struct {
    const char *name; /* NULL gives shape<index in its body> */
    cmg_shape_type type;
    double radius, half_length, half_extents[3];
    const double *vertices; /* [vertex_count, 3] */
    int vertex_count;
    cmg_pose offset; /* in the body's frame */
    bool has_cutoff; /* without one, the cutoff is epsilon_on / 2 */
    double cutoff;
    int32_t group, world;
    bool collide;
    uint32_t contype, conaffinity; /* MuJoCo's filter, on top of the groups */
    const double *heights; /* [height_rows, height_columns]: rows rise with y, columns with x */
    int height_rows, height_columns;
    double base;
    const struct cmg_hull *hull; /* NULL; the library's loaders share theirs among scenes */
} cmg_shape;

typedef enum {
    CMG_FEATURES_AUTO,     /* six faces for a body that is one box, otherwise its boundary */
    CMG_FEATURES_BOUNDARY, /* one feature */
    CMG_FEATURES_SHAPES,   /* one per shape */
    CMG_FEATURES_FACES     /* one per shape, and six per box */
} cmg_features;

typedef struct {
    const char *name; /* NULL gives body<index> */
    cmg_features features;
    bool fixed; /* `pose` stands in wherever the rows hold none */
    cmg_pose pose;
    /* Bodies that are fixed to each other share a weld, and are no pair. Nor is a body paired with
     * those of its parent_weld. 0 means none. */
    int32_t weld, parent_weld;
    const char *hand, *object; /* the names of those that it belongs to, or NULL */
    bool loose;                /* it can fall: it has a free joint, or a pose source of its own */
} cmg_body;

typedef struct cmg_scene cmg_scene;

cmg_shape cmg_default_shape(cmg_shape_type type);
cmg_body cmg_default_body(const char *name);

cmg_scene *cmg_scene_new(cmg_error *error);
/* A disk M, a box B, and a fixed floor L, riser S and platform P: 24 templates. */
cmg_scene *cmg_scene_step(cmg_error *error);
void cmg_scene_free(cmg_scene *scene);

/* These check and copy what they are given. A shape joins the body that was added last. */
bool cmg_scene_add_body(cmg_scene *scene, const cmg_body *body, cmg_error *error);
bool cmg_scene_add_shape(cmg_scene *scene, const cmg_shape *shape, cmg_error *error);
/* A scene without pairs gets all that the filter and the welds allow and that are not fixed on both
 * sides. */
bool cmg_scene_add_pair(cmg_scene *scene, const char *body_a, const char *body_b, cmg_error *error);

/* ---- Mechanisms: scenes from files, with their joints ---- */

/* Zeroed, these are the defaults. */
typedef struct {
    const char *const *mesh_dirs;
    int mesh_dir_count;
    const char *robot; /* a file that stands in for the model of the scene's only robot */
    bool skip_missing; /* leaves out what is missing, rather than refusing the scene */
} cmg_load_options;

/* Const once loaded, so threads may share it. */
typedef struct cmg_mechanism cmg_mechanism;

/* A JSON scene, an MJCF model, a URDF robot or "step". `options` may be NULL. */
cmg_mechanism *cmg_mechanism_open(const char *path, const cmg_load_options *options,
                                  cmg_error *error);
/* The text of one, whose relative paths start from `directory`, or from the working one if NULL. */
cmg_mechanism *cmg_mechanism_parse(const char *text, const char *directory,
                                   const cmg_load_options *options, cmg_error *error);
void cmg_mechanism_free(cmg_mechanism *mechanism);
const cmg_scene *cmg_mechanism_scene(const cmg_mechanism *mechanism);

typedef enum {
    CMG_JOINT_VALUES, /* a name for each value of qpos, over all the robots in turn */
    CMG_GIVEN_POSES,  /* the bodies and links that no joint places: objects, bases, mocap bodies */
    CMG_SKIPPED       /* what skip_missing left out, with the cause */
} cmg_mechanism_list;

const char *const *cmg_mechanism_names(const cmg_mechanism *mechanism, cmg_mechanism_list list,
                                       int *count);

/* Fills poses [rows, bodies] from qpos [rows, joint values] and given [rows, given poses]. A row
 * with a value that is not valid gets a pose that is not. Fails only when memory runs out. */
bool cmg_find_poses(const cmg_mechanism *mechanism, const double *qpos, const cmg_pose *given,
                    size_t rows, cmg_pose *poses, cmg_error *error);

/* ---- Catalogs ---- */

typedef enum {
    CMG_ISA_BEST, /* the widest that this processor has */
    CMG_ISA_BASELINE,
    CMG_ISA_AVX2,
    CMG_ISA_AVX512,
    CMG_ISA_NEON,
    CMG_ISA_COUNT
} cmg_isa;

const char *cmg_isa_name(cmg_isa isa);
bool cmg_isa_available(cmg_isa isa);
cmg_isa cmg_best_isa(void);

/* A dense catalog lists its pairs and templates, for cmg_label_rows. A sparse one has none listed,
 * and finds what is near in each row. */
typedef enum { CMG_DENSE, CMG_SPARSE, CMG_STORAGE_AUTO } cmg_storage;

/* With more templates than this, CMG_STORAGE_AUTO is sparse. */
enum { CMG_AUTO_DENSE_TEMPLATES = 16384 };
#define CMG_SPARSE_MAX_GAP 0.005

typedef struct {
    double epsilon_on, epsilon_pen; /* NaN takes the scene's; a new scene has 0.001 and INFINITY */
    /* Gaps are clipped to it. INFINITY clips none in a dense catalog; in a sparse one it stands for
     * CMG_SPARSE_MAX_GAP, or epsilon_on if that is greater. */
    double max_gap;
    double min_contact_length;
    /* "GLOB,GLOB" each; if any, they replace the scene's pairs. Wildcards choose among those that
     * the welds allow, while two exact names may ask for any. */
    const char *const *pair_globs;
    int pair_glob_count;
    cmg_isa isa;
    bool band_only; /* clips gaps to epsilon_on, which is all that the band needs */
    /* For a sparse catalog of one scene among others: a glob may choose nothing, and there may be
     * no pairs. */
    bool among_others;
    const char *const *no_pair_globs; /* the pairs that they match are taken out */
    int no_pair_glob_count;
    /* [exact_pair_count, 2] names of bodies. If any, they are the pairs, in this order, whatever
     * the scene and the globs say. */
    const char *const *exact_pairs;
    int exact_pair_count;
    cmg_storage storage; /* CMG_DENSE by default */
} cmg_options;

cmg_options cmg_default_options(void);

typedef struct cmg_catalog cmg_catalog;

/* The catalog keeps a copy of the scene. */
cmg_catalog *cmg_catalog_new(const cmg_scene *scene, const cmg_options *options, cmg_error *error);
void cmg_catalog_free(cmg_catalog *catalog);
int cmg_template_count(const cmg_catalog *catalog);
const char *cmg_template_name(const cmg_catalog *catalog, int id);
int cmg_pair_count(const cmg_catalog *catalog);
const char *cmg_pair_name(const cmg_catalog *catalog, int pair);
int cmg_template_pair(const cmg_catalog *catalog, int id);
/* Side 0 is A, and side 1 is B. */
int cmg_pair_body(const cmg_catalog *catalog, int pair, int side);
int cmg_body_count(const cmg_catalog *catalog);
const char *cmg_body_name(const cmg_catalog *catalog, int body);
bool cmg_body_is_fixed(const cmg_catalog *catalog, int body);
int cmg_shape_count(const cmg_catalog *catalog);
const char *cmg_shape_name(const cmg_catalog *catalog, int shape);
int cmg_shape_body(const cmg_catalog *catalog, int shape);

/* ---- Labels ---- */

typedef enum { CMG_FLOAT32, CMG_FLOAT64 } cmg_real;

/* Rows of poses, each pose x y z qw qx qy qz. Equal values give equal bits in either type. */
typedef struct {
    const void *values;
    cmg_real type;
    size_t row_length; /* values from one row to the next */
    /* For each body, where its pose starts in a row, or -1 for its fixed pose. NULL means that the
     * bodies that are not fixed follow one another in scene order. */
    const int *columns;
} cmg_poses;

/* Too deep: some gap is below -epsilon_pen, or below -0.01 when that is infinite. */
enum { CMG_ROW_INVALID = 1, CMG_ROW_TOO_DEEP = 2 };

typedef struct {
    float *gap;               /* [rows, templates]; NaN in an invalid row */
    uint8_t *band;            /* [rows, templates], 0 or 1; may be NULL */
    uint8_t *status;          /* [rows], CMG_ROW_ bits; may be NULL */
    int32_t *candidate_count; /* [rows]; may be NULL */
} cmg_labels;

/* Working memory. It fits every catalog with as many bodies, shapes, shape pairs and templates. */
typedef struct cmg_scratch cmg_scratch;

cmg_scratch *cmg_scratch_new(const cmg_catalog *catalog, cmg_error *error);
void cmg_scratch_free(cmg_scratch *scratch);

/* A row's labels depend on that row alone. Allocates nothing. */
void cmg_label_rows(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                    cmg_scratch *scratch, const cmg_labels *labels);

/* Writes each row's sorted candidate pairs of shapes, end to end, into pairs [capacity, 2].
 * Returns their true number, which may exceed the capacity. */
size_t cmg_list_candidates(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                           cmg_scratch *scratch, int32_t *pairs, size_t capacity);

/* Numbers the distinct rows of band [rows, templates] in their sorted order, as a label file of
 * just these rows would, and gives an invalid row -1. */
bool cmg_number_formations(const uint8_t *band, const uint8_t *status, size_t rows, int templates,
                           int32_t *formation, cmg_error *error);

/* ---- Principal contacts ---- */

enum { CMG_CONTACT_CODES = 1296, CMG_CONTACT_NAME_BYTES = 2 * CMG_MAX_NAME_BYTES + 32 };

/* Fills codes [rows, pairs] from the gaps that cmg_label_rows gave for the same rows: -1 where the
 * pair's least gap is outside the band, otherwise a number below CMG_CONTACT_CODES. */
void cmg_find_contacts(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                       const float *gap, int32_t *codes);

/* A code's name, such as "B:xp.zn-L:face", and its type, such as "edge-face". */
void cmg_contact_name(const char *body_a, const char *body_b, int32_t code,
                      char name[CMG_CONTACT_NAME_BYTES]);
const char *cmg_contact_type(int32_t code);

/* ---- Touches ---- */

/* In m/s: the default for a slip_limit. */
#define CMG_DEFAULT_SLIP 0.005

typedef enum {
    CMG_STICKING = 0,
    CMG_SLIDING = 1, /* or spinning about the normal */
    CMG_ROLLING = 2, /* or pivoting */
    CMG_PARTING = 3,
    CMG_MODE_UNKNOWN = 255
} cmg_mode;

/* "sticking", "sliding", "rolling" or "parting", and "unknown" for any other value. */
const char *cmg_mode_name(int mode);

/* A pair of shapes whose gap is in the band. */
typedef struct {
    int64_t row;
    int32_t pair;     /* -1 in a sparse catalog */
    int32_t shape[2]; /* of A and of B */
    float gap;
    float point[3];  /* in the world, midway between the two surfaces */
    float normal[3]; /* along which A parts from B */
    float slip;      /* in m/s; NaN with no valid neighbouring row */
    uint8_t mode;    /* a cmg_mode */
} cmg_touch;

typedef struct {
    const double *time; /* [rows], in seconds; if NULL, `rate` rows make a second */
    double rate, slip_limit;
} cmg_timing;

/* Zeroed, it is empty. */
typedef struct {
    cmg_touch *items;
    size_t count, capacity;
} cmg_touch_list;

/* Adds the touches of consecutive rows of one episode, by row, pair and shapes. */
bool cmg_list_touches(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                      const cmg_timing *timing, cmg_touch_list *list, cmg_error *error);
void cmg_touch_list_free(cmg_touch_list *list);

/* ---- Events ---- */

/* A cast says who takes part: the hands, the objects, and the bodies that are neither. A detector
 * tells an episode's story from its touches, in terms of the cast's members and the episode's rows.
 */

/* What a user says in place of the roles that were found. */
typedef struct {
    /* "NAME=GLOB" each, over the bodies' names. If there are any, they are the only hands. */
    const char *const *hands;
    int32_t hand_count;
    /* Globs over the names of objects and bodies. If there are any, they choose the objects. */
    const char *const *objects;
    int32_t object_count;
} cmg_role_overrides;

typedef struct {
    int32_t body_count;
    /* [body_count]: each body's name, and those of its hand and object, NULL or empty for none */
    const char *const *body, *const *hand, *const *object;
    cmg_role_overrides overrides;
} cmg_cast_setup;

/* Members are numbered hands first, then objects, then the rest, each kind by its names' bytes. */
typedef struct {
    int32_t hand_count, object_count, member_count, body_count;
    char **name;          /* [member_count] */
    int32_t *body_member; /* [body_count] */
} cmg_cast;

/* Fails if an override matches nothing. */
cmg_cast *cmg_cast_new(const cmg_cast_setup *setup, cmg_error *error);
void cmg_cast_free(cmg_cast *cast);

/* Whether a glob matches a member's name, or that of one of its bodies. `body` is the setup's. */
bool cmg_member_matches(const cmg_cast *cast, const char *const *body, int32_t member,
                        const char *glob);

/* Events of one object and row come in this order. */
typedef enum {
    CMG_GRASP,   /* it becomes held; `other` is the hand */
    CMG_LIFT,    /* held, it loses its last support, which is `other` */
    CMG_SLIP,    /* in mid-air, it starts to slide in the hand `other`, by 5 mm or more */
    CMG_RELEASE, /* the hand `other` stops holding it */
    CMG_DROP,    /* released with no support by the hand `other`, it then falls over 5 cm */
    CMG_PLACE,   /* after a lift, it has the support `other` */
    CMG_PUSH,    /* the hand `other` starts to push it, and lets go without having held it */
    CMG_EVENT_KINDS
} cmg_event_kind;

/* "grasp", "lift" and so on. */
const char *cmg_event_name(int32_t kind);

typedef struct {
    int64_t row;
    double time;
    int32_t kind, object, other;
} cmg_event;

/* Rows `start` up to `stop`, in which an object's state stays the same. */
typedef struct {
    int64_t start, stop;
    double seconds;
    int32_t object;
    int32_t hand, support; /* -1 for none; of several hands, the one that took it last */
    uint8_t mode;    /* a cmg_mode: against the hand if it is held, else against the support */
    uint8_t falling; /* with neither hand nor support, it ends lower than it began */
} cmg_span;

typedef struct {
    int64_t rows;
    const cmg_event *events; /* by row, then object, then kind */
    size_t event_count;
    /* By object, then start. An object's spans cover all rows; one that is on a joint and that no
     * hand touches, or that the episode lacks, has none. */
    const cmg_span *spans;
    size_t span_count;
} cmg_story;

/* Fills signal [count] for the rows from `first`: 0 until the first such event, then 1. */
void cmg_fill_signal(const cmg_story *story, int32_t kind, int32_t object, int64_t first,
                     size_t count, uint8_t *signal);

enum { CMG_DEFAULT_EVENT_ROWS = 3 };

/* The next rows of an episode, as a label file holds them. Row i has the entries from offset[i] -
 * offset[0] up to the next, so offsets may be a slice of a file's. */
typedef struct {
    size_t count;
    const uint8_t *status; /* [count]; invalid rows are passed over */
    const double *time;    /* [count]; if NULL, the row's number over `rate` */
    double rate;           /* rows a second; above 0, unless there are times */

    const int64_t *touch_offset; /* [count + 1] */
    const int32_t *touch_pair;
    const float *touch_normal; /* [touches, 3] */
    const float *touch_slip;
    const uint8_t *touch_mode;

    /* Of the loose bodies. An object that has no height hangs on a joint: it is held only from
     * opposed sides, and has no support. */
    const int64_t *height_offset; /* [count + 1] */
    const int32_t *height_body;
    const float *height;
} cmg_event_rows;

typedef struct cmg_detector cmg_detector;

/* The cast must outlive it. pair_body is [pair_count, 2]. Changes that last under `min_rows` do not
 * count. */
cmg_detector *cmg_detector_new(const cmg_cast *cast, const int32_t *pair_body, int32_t pair_count,
                               int64_t min_rows, cmg_error *error);
void cmg_detector_free(cmg_detector *detector);

/* Fails on an index out of range. Only the story takes memory that grows. */
bool cmg_detector_feed(cmg_detector *detector, const cmg_event_rows *rows, cmg_error *error);

/* Ends the episode. The story holds until the detector's next call, which starts another. */
bool cmg_detector_finish(cmg_detector *detector, cmg_story *story, cmg_error *error);

/* ---- The broad phase on its own ---- */

enum { CMG_SHAPE_COLLIDES = 2 };

typedef enum { CMG_METHOD_AUTO, CMG_METHOD_ALL_PAIRS, CMG_METHOD_SWEEP } cmg_method;

typedef struct {
    int32_t shape_count;
    const int32_t *world; /* [shape_count]; NULL means -1, shared by all worlds */
    const int32_t *flags; /* [shape_count]; NULL means CMG_SHAPE_COLLIDES */
    cmg_method method;
    cmg_isa isa;
} cmg_broadphase_setup;

typedef struct {
    int32_t active_count;       /* only the first so many shapes take part */
    const float *lower, *upper; /* [active_count, 3] */
    const float *cutoff;        /* [active_count]; NULL means 0 */
    const int32_t *group;       /* [active_count]; NULL means 1 */
} cmg_bounds;

/* It holds its own working memory, so each thread prepares one. */
typedef struct cmg_broadphase cmg_broadphase;

cmg_broadphase *cmg_broadphase_prepare(const cmg_broadphase_setup *setup, cmg_error *error);
void cmg_broadphase_free(cmg_broadphase *broadphase);

/* Writes the first `capacity` of the sorted pairs i < j into pairs [capacity, 2]. Returns the true
 * number of pairs, or -1 with the error filled. */
int64_t cmg_broadphase_launch(cmg_broadphase *broadphase, const cmg_bounds *bounds, int32_t *pairs,
                              int64_t capacity, cmg_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
