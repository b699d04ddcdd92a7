/* Checksums and fingerprints, by XXH3. */
#ifndef CMG_IO_HASH_H
#define CMG_IO_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint64_t cmg_checksum(const void *data, size_t size);

/* A running hash of a sequence of items. It starts zeroed. */
typedef struct {
    uint64_t words[2];
} cmg_digest;

void cmg_digest_add(cmg_digest *digest, const void *data, size_t size);
/* NULL differs from every text. */
void cmg_digest_add_text(cmg_digest *digest, const char *text);
bool cmg_digests_equal(cmg_digest a, cmg_digest b);

#endif
