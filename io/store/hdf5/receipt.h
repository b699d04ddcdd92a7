/* How a file that the program rewrote remembers its first stamp. The receipt is the comment of the
 * root group: unlike a member or an attribute, no loader meets it. */
#ifndef CMG_IO_STORE_HDF5_RECEIPT_H
#define CMG_IO_STORE_HDF5_RECEIPT_H

#include "io/store/hdf5/h5.h"
#include "io/store/stamp.h"

/* `rewritten_time` is the modification time that the file is about to get. Any other comment stays.
 */
bool cmg_put_receipt(hid_t file, cmg_stamp first, int64_t rewritten_time);

/* `present`, unless the file is as a rewrite left it. */
cmg_stamp cmg_stamp_by_receipt(hid_t file, cmg_stamp present);

#endif
