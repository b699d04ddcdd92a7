/* From files, directories and @lists to the shards that they name. */
#ifndef CMG_IO_SHARDS_H
#define CMG_IO_SHARDS_H

#include "io/dataset/dataset.h"
#include "io/store/store.h"

/* Zeroed, it is empty. */
typedef struct {
    cmg_strings paths;   /* files and episodes' folders in order, label files included */
    cmg_strings lists;   /* the @lists that were read */
    cmg_strings notices; /* of shards that are left out */
} cmg_listing;

/* Free the listing on failure too. */
bool cmg_list_shards(const cmg_input *input, cmg_listing *found, cmg_error *error);
void cmg_listing_free(cmg_listing *found);

/* As cmg_store_open, but a label file, even an unfinished one, succeeds with a NULL `*store`. */
bool cmg_shard_open(const char *path, cmg_store **store, cmg_error *error);
/* False, saying that the listed files hold only labels. */
bool cmg_fail_label_files(const cmg_strings *paths, cmg_error *error);

#endif
