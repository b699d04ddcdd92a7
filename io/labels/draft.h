/* A label file while it is written, as OUTPUT.partial.
 *
 * HDF5 touches it twice, from one process: to create it and to add the tables. In between and
 * afterwards every rank writes blocks at fixed offsets, which changes no metadata, so the file
 * opens whenever the run is killed. A block counts as done only once its mark is set, which
 * happens after its bytes were synced. */
#ifndef CMG_IO_LABELS_DRAFT_H
#define CMG_IO_LABELS_DRAFT_H

#include "io/labels/layout.h"
#include "io/labels/spool.h"
#include "io/labels/write.h"

enum { CMG_MARK_LABELLED = 1, CMG_MARK_LISTED = 2 };

typedef struct {
    const cmg_label_header *header;
    const char *output;
    char *path, *undo;
    char *spare; /* where either of those two is written before it gets its name */
    cmg_layout layout;
    int fd;
    cmg_spool spool; /* if the labels have lists */
} cmg_draft;

bool cmg_draft_init(cmg_draft *draft, const char *output, const cmg_label_header *header, int rank,
                    cmg_error *error);
void cmg_draft_free(cmg_draft *draft);

/* Whether there is a file at `path` that was made by the command that this header describes. Fails
 * when a lock or the permissions keep that from being told. */
bool cmg_is_same_run(const char *path, const cmg_label_header *header, bool *same,
                     cmg_error *error);
/* Whether the file holds labels that another version or build made. */
bool cmg_is_of_other_build(const char *path, const cmg_label_header *header);

/* ---- For one process, while the others wait ---- */

/* Takes back a half-made change of the metadata, and clears away what else a killed run left. */
bool cmg_draft_recover(cmg_draft *draft, cmg_error *error);
/* Makes the file anew, with its space reserved. */
bool cmg_draft_create(cmg_draft *draft, cmg_scene_texts scenes, cmg_error *error);
/* All or nothing, whenever it is killed. `named` is the header with a sparse file's names. Updates
 * the layout. */
bool cmg_draft_add_tables(cmg_draft *draft, const cmg_label_header *named,
                          const cmg_label_tables *tables, cmg_final_formations formations,
                          cmg_error *error);
/* A run that was killed just before the renaming left it whole, but resuming renumbers it again. */
bool cmg_draft_unseal(cmg_draft *draft, cmg_error *error);
/* Once every rank has synced and closed it: completes the seal, and gives it the final name. */
bool cmg_draft_publish(cmg_draft *draft, cmg_error *error);
void cmg_draft_discard(const cmg_draft *draft);

/* ---- For every rank and thread, once the layout is set ---- */

bool cmg_draft_open(cmg_draft *draft, cmg_error *error);
/* The same with the spool, for writing blocks. With `shared`, other processes do so too. */
bool cmg_draft_join(cmg_draft *draft, bool shared, cmg_error *error);
bool cmg_draft_sync(const cmg_draft *draft, cmg_error *error);
bool cmg_draft_close(cmg_draft *draft, cmg_error *error);

/* Bytes of one of the layout's bulk datasets, counted from its start. */
bool cmg_draft_write(const cmg_draft *draft, int bulk, int64_t at, const void *data, size_t size,
                     cmg_error *error);
bool cmg_draft_read(const cmg_draft *draft, int bulk, int64_t at, void *data, size_t size,
                    cmg_error *error);

#endif
