/* The label file's datasets and attributes, described once for both the writer and the reader. */
#ifndef CMG_IO_LABELS_SCHEMA_H
#define CMG_IO_LABELS_SCHEMA_H

#include "io/labels/label_file.h"
#include "io/store/hdf5/h5.h"

typedef enum {
    CMG_AXIS_ROW,
    CMG_AXIS_TEMPLATE,
    CMG_AXIS_PAIR,
    CMG_AXIS_BODY,
    CMG_AXIS_SHAPE,
    CMG_AXIS_FORMATION,
    CMG_AXIS_CONTACT,
    CMG_AXIS_EPISODE,
    CMG_AXIS_EPISODE_EDGE,
    CMG_AXIS_CANDIDATE,
    CMG_AXIS_SCENE,
    CMG_AXIS_SIDE,
    /* Only within `internal`, where axes have no names. */
    CMG_AXIS_BLOCK,
    CMG_AXIS_RECORD,
    CMG_AXIS_EXAMPLE,
    CMG_AXIS_POSE,
    CMG_AXIS_MESH_DIR,
    CMG_AXIS_GLOB,
    CMG_AXIS_COUNT
} cmg_axis;

const char *cmg_axis_name(cmg_axis axis);

typedef struct {
    hsize_t of[CMG_AXIS_COUNT];
} cmg_sizes;

/* All but the formation, contact, candidate and example axes, which are 0. */
cmg_sizes cmg_header_sizes(const cmg_label_header *header);

typedef enum {
    CMG_STRING,
    CMG_BOOL,
    CMG_UINT8,
    CMG_INT32,
    CMG_INT64,
    CMG_UINT64,
    CMG_FLOAT,
    CMG_DOUBLE
} cmg_element;

size_t cmg_element_bytes(cmg_element element);
/* For the caller to close. */
hid_t cmg_element_type(cmg_element element);

typedef struct {
    const char *path;
    cmg_element element;
    int rank;
    cmg_axis axes[3];
    size_t field;  /* where its owner holds it: a cmg_strings, or a pointer to numbers */
    int goes_with; /* one more than the tensor without which it is left out; 0 if there is none */
} cmg_label_array;

/* These two lists end with a NULL path, and belong to cmg_label_header and cmg_label_tables. */
extern const cmg_label_array CMG_HEADER_ARRAYS[], CMG_TABLE_ARRAYS[];
extern const cmg_label_array CMG_TENSORS[CMG_TENSOR_COUNT];
extern const cmg_label_array CMG_SCENE_TEXT, CMG_FORMATION_BAND, CMG_FORMATION_COUNT;
extern const cmg_label_array CMG_BLOCK_RECORDS, CMG_BLOCK_MARKS, CMG_SEAL;

static inline bool cmg_label_array_present(const cmg_label_array *array,
                                           const cmg_label_header *header) {
    return !array->goes_with || header->has[array->goes_with - 1];
}

/* Fills in the array's shape, and returns its number of elements. */
size_t cmg_label_array_shape(const cmg_label_array *array, const cmg_sizes *sizes,
                             hsize_t shape[3]);

/* Moves rows [first, first + count) of a dataset's first axis to or from memory. */
bool cmg_transfer_rows(hid_t dataset, cmg_element element, int64_t first, size_t count,
                       void *values, bool write);

/* A member of cmg_label_header. A text is left out when it is NULL. */
typedef struct {
    const char *group, *name;
    cmg_element element;
    size_t field;
} cmg_attribute;

/* The last has no name. */
extern const cmg_attribute CMG_ATTRIBUTES[];

#endif
