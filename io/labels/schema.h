/* The label file's datasets and attributes, described once for both the writer and the reader. */
#ifndef CMG_IO_LABELS_SCHEMA_H
#define CMG_IO_LABELS_SCHEMA_H

#include "io/labels/header.h"
#include "io/labels/names.h"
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
    CMG_AXIS_ROW_EDGE,
    CMG_AXIS_NEAR,
    CMG_AXIS_TOUCH,
    CMG_AXIS_HEIGHT,
    CMG_AXIS_XYZ,
    CMG_AXIS_FORMATION_EDGE,
    CMG_AXIS_MEMBER,
    /* Only within `internal`, where axes have no names. */
    CMG_AXIS_BLOCK,
    CMG_AXIS_BLOCK_EDGE,
    CMG_AXIS_RECORD,
    CMG_AXIS_EXAMPLE,
    CMG_AXIS_POSE,
    CMG_AXIS_MESH_DIR,
    CMG_AXIS_FOUND_DIR,
    CMG_AXIS_GLOB,
    CMG_AXIS_NO_GLOB,
    CMG_AXIS_COUNT
} cmg_axis;

const char *cmg_axis_name(cmg_axis axis);

typedef struct {
    hsize_t of[CMG_AXIS_COUNT];
} cmg_sizes;

/* The axes that only the tables tell are 0. */
cmg_sizes cmg_header_sizes(const cmg_label_header *header);
cmg_sizes cmg_file_sizes(const cmg_label_header *header, const cmg_label_tables *tables);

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

/* What a file needs for having an array. */
enum {
    CMG_IF_FORMAT_2 = 1,
    CMG_IF_SHAPES = 2,
    CMG_IF_TOUCHES = 4,
    CMG_IF_CONTACTS = 8,
    CMG_IF_DENSE = 16,
    CMG_IF_SPARSE = 32
};

typedef struct {
    const char *path;
    cmg_element element;
    int rank;
    cmg_axis axes[3];
    size_t field;    /* where its owner holds it: a cmg_strings, or a pointer to numbers */
    int needs;       /* CMG_IF_ bits */
    cmg_kind refers; /* what its values are ids of */
    bool is_place;   /* it is among the episodes' places */
} cmg_label_array;

/* These lists end with a NULL path. The first two belong to cmg_label_header, and the third to
 * cmg_label_tables. */
extern const cmg_label_array CMG_NAME_ARRAYS[], CMG_HEADER_ARRAYS[], CMG_TABLE_ARRAYS[];
enum { CMG_EPISODE_FILES, CMG_EPISODE_NAMES }; /* in CMG_HEADER_ARRAYS */
extern const cmg_label_array CMG_TENSORS[CMG_TENSOR_COUNT];
extern const cmg_label_array CMG_SCENE_TEXT, CMG_SCENE_CHECKSUM;
extern const cmg_label_array CMG_BLOCK_RECORDS, CMG_BLOCK_TENSORS, CMG_BLOCK_MARKS, CMG_SEAL;

enum {
    CMG_FORMATION_COUNTS,
    CMG_FORMATION_BANDS,
    CMG_FORMATION_OFFSETS,
    CMG_FORMATION_MEMBERS,
    CMG_FORMATION_ARRAY_COUNT
};
extern const cmg_label_array CMG_FORMATION_ARRAYS[CMG_FORMATION_ARRAY_COUNT];

/* The group whose attributes hold the tables' checksums, under their paths. */
#define CMG_CHECKSUM_GROUP "internal/checksum"

typedef struct {
    cmg_tensor offsets;
    cmg_axis axis;
    cmg_tensor order[2]; /* a row's entries rise by these; the second may repeat the first */
} cmg_list_layout;

extern const cmg_list_layout CMG_LISTS[CMG_LIST_COUNT];

/* The list that a ragged tensor or its offsets belong to, or CMG_LIST_COUNT. */
cmg_list cmg_list_of(cmg_tensor tensor);

static inline bool cmg_is_offsets(cmg_tensor tensor) {
    return CMG_TENSORS[tensor].axes[0] == CMG_AXIS_ROW_EDGE;
}

static inline bool cmg_is_fixed(cmg_tensor tensor) {
    return CMG_TENSORS[tensor].axes[0] == CMG_AXIS_ROW;
}

const char *cmg_tensor_name(cmg_tensor tensor);
/* The bytes in one row of a tensor, or in one entry of a ragged one. */
size_t cmg_tensor_row_bytes(const cmg_label_header *header, cmg_tensor tensor);
/* The bytes of all the tensors but the ragged ones, whose size only the run can tell. */
double cmg_label_bytes(const cmg_label_header *header);
/* The length of the table that ids of this kind point into. */
size_t cmg_kind_count(const cmg_label_header *header, const cmg_label_tables *tables,
                      cmg_kind kind);

bool cmg_label_array_present(const cmg_label_array *array, const cmg_label_header *header);
/* The values of an array that `owner` holds: numbers, or pointers to strings. */
const void *cmg_label_array_values(const cmg_label_array *array, const void *owner);
uint64_t cmg_values_checksum(cmg_element element, const void *values, size_t count);

void cmg_label_arrays_free(const cmg_label_array *arrays, void *owner);
void cmg_label_header_free(cmg_label_header *header);
void cmg_label_tables_free(cmg_label_tables *tables);

/* Fills in the array's shape, and returns its number of elements. */
size_t cmg_label_array_shape(const cmg_label_array *array, const cmg_sizes *sizes,
                             hsize_t shape[3]);

/* Moves rows [first, first + count) of a dataset's first axis to or from memory. */
bool cmg_transfer_rows(hid_t dataset, cmg_element element, int64_t first, size_t count,
                       void *values, bool write);

/* Of an array of numbers in a file, which it reads a piece at a time. */
bool cmg_stored_checksum(hid_t file, const cmg_label_array *array, const cmg_sizes *sizes,
                         uint64_t *checksum, cmg_error *error);

/* A member of cmg_label_header. A text is left out when it is NULL. */
typedef struct {
    const char *group, *name;
    cmg_element element;
    size_t field;
    int since; /* the format version that brought it */
} cmg_attribute;

/* The last has no name. */
extern const cmg_attribute CMG_ATTRIBUTES[];

/* Of their values, the storage and `skipped`. It is kept with the tables' checksums, under this
 * name, for copies to which the seal no longer applies. */
uint64_t cmg_attributes_checksum(const cmg_label_header *header);
#define CMG_ATTRIBUTES_CHECKSUM "attributes"

#endif
