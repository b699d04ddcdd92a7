/* Texts that differ from a model that was read only in numbers which are kept from MuJoCo, or which
 * nothing reads. Their outlines are that model's with the new numbers, so they need no parsing. */
#ifndef CMG_IO_MJCF_VARIANTS_H
#define CMG_IO_MJCF_VARIANTS_H

#include "io/scene/mjcf/outline.h"

/* An attribute's value in the text. */
typedef struct {
    size_t start, length;
    cmg_own_numbers *own; /* NULL if nothing reads it */
    cmg_own_part part;
    const char *type; /* of the geom */
} cmg_free_value;

/* A zeroed one fits no text. */
typedef struct {
    char *text;
    cmg_free_value *values; /* in the text's order */
    size_t count, capacity;
} cmg_variants;

/* They point into the outline. Free them on failure too. */
bool cmg_variants_find(cmg_outline *outline, const char *text, cmg_variants *variants,
                       cmg_error *error);
void cmg_variants_free(cmg_variants *variants);

/* Gives the outline the text's numbers. If the text is no variant, the outline is spoilt. */
bool cmg_variants_apply(const cmg_variants *variants, const char *text);

#endif
