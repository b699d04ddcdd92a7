/* A dataset of numbers. Its first axis counts rows, and columns count through all the others. */
#ifndef CMG_IO_STORE_ARRAY_H
#define CMG_IO_STORE_ARRAY_H

#include "io/store/numbers.h"
#include "io/store/store.h"

enum { CMG_MAX_ARRAY_RANK = 8 };

/* The part of an array that is one episode's. A zeroed one is the whole. */
typedef struct {
    enum { CMG_SLICE_WHOLE, CMG_SLICE_ROWS, CMG_SLICE_ENTRY } kind;
    int64_t first; /* the first row, or the entry along the first axis of a batch */
    int64_t rows;
    int64_t among; /* the length of the first axis, in every array that has such a slice */
} cmg_slice;

/* How the whole array is read, unless it has an offset: in windows of rows, each made of one piece
 * for every chunk across a row, or else of one piece of whole rows. */
typedef struct {
    int64_t piece[CMG_MAX_ARRAY_RANK]; /* its shape; no window crosses a multiple of piece[0] */
    int64_t window_rows;
    bool by_chunks;
    int filters[4], filter_count; /* to be undone on a chunk */
} cmg_tiling;

typedef struct {
    /* Of the slice that is selected. */
    int rank;
    int64_t shape[CMG_MAX_ARRAY_RANK];
    int64_t rows, width;
    cmg_slice slice;

    bool is_float;
    cmg_number number; /* as stored, or this processor's double where the store converts it */
    bool is_virtual;
    bool is_elsewhere; /* a link led to another file */
    int64_t offset;    /* in the store's file, if it lies there in one piece; otherwise -1 */

    cmg_store *store;
    char *path;
    int64_t handle; /* these two are the store's own */
    void *parts;
    int64_t all_rows; /* the length of the whole array's first axis */
    cmg_tiling tiling;
} cmg_array;

/* Opens the array with proof that all of it was written, since HDF5 gives zeros, and no error, for
 * what is missing. Other files that hold its values are added to `files`, unless that is NULL, and
 * maybe more than once. After a failure there is nothing to close. */
bool cmg_array_open(cmg_place group, const char *name, cmg_array *array, cmg_strings *files,
                    cmg_error *error);
/* Without the proof. */
bool cmg_array_peek(cmg_place group, const char *name, cmg_array *array, cmg_error *error);
/* Rows that lie at an offset, which need no more than an attached store. */
cmg_array cmg_array_at(cmg_store *store, int64_t offset, int64_t rows, int64_t width,
                       cmg_number number);
/* Ignores a zeroed one. */
void cmg_array_close(cmg_array *array);

/* Makes the array stand for a slice of the whole. False, changing nothing, if it has none such. */
bool cmg_array_select(cmg_array *array, cmg_slice slice);
/* The same for an episode's array, with a whole message. */
bool cmg_array_select_episode(cmg_array *array, cmg_slice slice, cmg_error *error);
/* Where the selected slice starts in the store's file, or -1. */
int64_t cmg_slice_offset(const cmg_array *array);

/* For the stores: sets the rows and the width from the shape, and refuses what no file can hold. */
bool cmg_measure_array(cmg_array *array, cmg_error *error);

typedef struct {
    char text[24 * CMG_MAX_ARRAY_RANK];
} cmg_shape_text;

cmg_shape_text cmg_shape_of(const cmg_array *array); /* [100, 5, 7] */

/* False, putting "FILE: dataset PATH " before a message such as "has 6 columns". */
bool cmg_fail_array(const cmg_array *array, cmg_error *error);

/* What a kind of store does for its arrays. Messages go on from the array's name. */
struct cmg_array_kind {
    /* Fills in all but the store and the path, which are set, and with `prove` gives the proof. Its
     * message is whole. */
    bool (*open)(cmg_place group, const char *name, bool prove, cmg_array *array,
                 cmg_strings *files, cmg_error *error);
    void (*close)(cmg_array *array);
    /* These take the whole array, and give an allocation that the caller frees, on failure too. */
    bool (*read_rows)(const cmg_array *array, int64_t row, int64_t rows, char **values,
                      cmg_error *error);
    bool (*read_chunk)(const cmg_array *array, const int64_t *start, char **values,
                       cmg_error *error);
};

#endif
