/* Filling a cmg_error, and allocation that does so. */
#ifndef CMG_CORE_ERROR_H
#define CMG_CORE_ERROR_H

#include "core/cmg.h"

#define CMG_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

void cmg_set_error(cmg_error *error, cmg_status status, const char *format, ...) CMG_PRINTF(3);
/* Puts "PLACE: " before the message. */
void cmg_locate_error(cmg_error *error, const char *format, ...) CMG_PRINTF(2);

static inline bool cmg_false(void) {
    return false;
}

/* Each is false, for `return cmg_fail(...)`. They are macros so that analysers can see that. */
#define cmg_fail(error, ...) (cmg_set_error(error, CMG_BAD_INPUT, __VA_ARGS__), cmg_false())
#define cmg_fail_system(error, ...) (cmg_set_error(error, CMG_FAILURE, __VA_ARGS__), cmg_false())
#define cmg_fail_at(error, ...) (cmg_locate_error(error, __VA_ARGS__), cmg_false())
#define cmg_fail_memory(error)                                                                     \
    cmg_fail_system(error, "out of memory; raise the limit (ulimit -v, --mem) or use fewer ranks " \
                           "and threads")

/* Zeroed, and not NULL for a count of 0. */
void *cmg_allocate(size_t count, size_t size, cmg_error *error);

/* Makes room for `count` items in the array whose address is `items`, doubling its capacity. */
bool cmg_reserve(void *items, size_t *capacity, size_t count, size_t size, cmg_error *error);

#endif
