#include "core/contact/parts.h"

#include <stdio.h>

/* A part of a box or a rectangle is one of these bases plus its ends as digits in base 3, x lowest.
 * The digits are never all zero, so no two parts share a number. */
enum { BOX_BASE = CMG_PART_FACE, RECTANGLE_BASE = BOX_BASE + 26, PART_COUNT = RECTANGLE_BASE + 9 };

_Static_assert(CMG_CONTACT_CODES >= PART_COUNT * PART_COUNT, "every pair of parts needs a code");

typedef enum { BOUNDARY, FACE, EDGE, VERTEX, KIND_COUNT } part_kind;

typedef struct {
    part_kind kind;
    char name[sizeof "xp.yp.zp"];
} part_description;

static int pack_ends(const int *ends, int count) {
    int digits = 0;
    for (int axis = count - 1; axis >= 0; axis--)
        digits = 3 * digits + (ends[axis] < 0 ? 2 : ends[axis]);
    return digits;
}

int cmg_box_part(const int ends[3]) {
    return BOX_BASE + pack_ends(ends, 3);
}

int cmg_rectangle_part(const int ends[2]) {
    int digits = pack_ends(ends, 2);
    return digits == 0 ? CMG_PART_FACE : RECTANGLE_BASE + digits;
}

int32_t cmg_contact_code(int part_a, int part_b) {
    return part_a * PART_COUNT + part_b;
}

int32_t cmg_swap_contact(int32_t code) {
    return code < 0 ? code : cmg_contact_code(code % PART_COUNT, code / PART_COUNT);
}

static part_description describe(int part) {
    if (part == CMG_PART_BOUNDARY)
        return (part_description){BOUNDARY, "boundary"};
    if (part == CMG_PART_FACE)
        return (part_description){FACE, "face"};
    bool rectangle = part > RECTANGLE_BASE;
    int digits = part - (rectangle ? RECTANGLE_BASE : BOX_BASE), length = 0;
    part_description description = {rectangle ? FACE : BOUNDARY, ""};
    for (int axis = 0; axis < 3; axis++, digits /= 3) {
        if (digits % 3 == 0)
            continue;
        if (length > 0)
            description.name[length++] = '.';
        description.name[length++] = "xyz"[axis];
        description.name[length++] = digits % 3 == 1 ? 'p' : 'n';
        description.kind++;
    }
    return description;
}

void cmg_contact_name(const char *body_a, const char *body_b, int32_t code,
                      char name[CMG_CONTACT_NAME_BYTES]) {
    snprintf(name, CMG_CONTACT_NAME_BYTES, "%s:%s-%s:%s", body_a, describe(code / PART_COUNT).name,
             body_b, describe(code % PART_COUNT).name);
}

const char *cmg_contact_type(int32_t code) {
    static const char *const types[KIND_COUNT][KIND_COUNT] = {
        {"boundary-boundary", "boundary-face", "boundary-edge", "boundary-vertex"},
        {"face-boundary", "face-face", "face-edge", "face-vertex"},
        {"edge-boundary", "edge-face", "edge-edge", "edge-vertex"},
        {"vertex-boundary", "vertex-face", "vertex-edge", "vertex-vertex"}};
    return types[describe(code / PART_COUNT).kind][describe(code % PART_COUNT).kind];
}
