#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void cmg_set_error(cmg_error *error, cmg_status status, const char *format, ...) {
    /* Through a copy, so that the old message may be one of the arguments. */
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(error->message, message, strlen(message) + 1);
    error->status = status;
}

void cmg_locate_error(cmg_error *error, const char *format, ...) {
    char place[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    cmg_set_error(error, error->status, "%s: %s", place, error->message);
}

void *cmg_allocate(size_t count, size_t size, cmg_error *error) {
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        cmg_fail_memory(error);
    return memory;
}

bool cmg_reserve(void *items, size_t *capacity, size_t count, size_t size, cmg_error *error) {
    void *memory;
    memcpy(&memory, items, sizeof memory);
    if (memory && count <= *capacity)
        return true;
    size_t wanted = count > 2 * *capacity ? count : 2 * *capacity;
    wanted = wanted < 8 ? 8 : wanted;
    memory = reallocarray(memory, wanted, size ? size : 1);
    if (!memory)
        return cmg_fail_memory(error);
    memcpy(items, &memory, sizeof memory);
    *capacity = wanted;
    return true;
}
