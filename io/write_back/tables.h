/* The tables that explain the rows which a shard gets. HDF5's own failures leave `error` unset. */
#ifndef CMG_IO_WRITE_BACK_TABLES_H
#define CMG_IO_WRITE_BACK_TABLES_H

#include "io/write_back/write_back.h"

bool cmg_put_tables(hid_t group, const cmg_shard_episodes *shard, const cmg_label_file *labels,
                    cmg_error *error);

/* Makes the tables and their attributes members of another group too. */
bool cmg_share_tables(hid_t tables, hid_t group);

/* A new group with no name that shares the tables, but has those of text as attributes. */
hid_t cmg_tables_without_text(hid_t tables);

#endif
