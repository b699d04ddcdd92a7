#include "io/hash.h"

#include <string.h>
#include <xxhash.h>

#ifdef CMG_HAVE_XXH_DISPATCH
/* The same hashes, by the widest instructions that the processor has. */
#include <xxh_x86dispatch.h>
#endif

uint64_t cmg_checksum(const void *data, size_t size) {
    return XXH3_64bits(data, size);
}

void cmg_digest_add(cmg_digest *digest, const void *data, size_t size) {
    XXH128_hash_t item = XXH3_128bits(data, size);
    uint64_t chain[] = {digest->words[0], digest->words[1], item.low64, item.high64};
    XXH128_hash_t next = XXH3_128bits(chain, sizeof chain);
    *digest = (cmg_digest){{next.low64, next.high64}};
}

void cmg_digest_add_text(cmg_digest *digest, const char *text) {
    cmg_digest_add(digest, text, text ? strlen(text) + 1 : 0);
}

bool cmg_digests_equal(cmg_digest a, cmg_digest b) {
    return a.words[0] == b.words[0] && a.words[1] == b.words[1];
}
