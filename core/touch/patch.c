/* Each core turns a vertex, an edge or a face toward the other. The patch is what their outlines
 * share, seen along the normal. */
#include "core/touch/patch.h"

/* As fractions of the size: lengths that are only rounding, and how far apart two outlines that
 * should meet may lie for it. */
#define ROUNDING 1e-10
#define FIRST_SLACK 1e-9

enum { DISK_CORNERS = 32, MAX_WIDENINGS = 16 };
/* Of the angle from one corner of a disk to the next. */
#define DISK_COSINE 0.98078528040323044913
#define DISK_SINE 0.19509032201612826785

/* A core, with the plane's axes and the way to the other core in its own frame. */
typedef struct {
    const cmg_core *core;
    vec3 across[2], toward;
    cmg_point centre;
    double flat, span; /* a part is flat if it rises by `flat` over at most `span` */
    cmg_facets *facets;
} view;

typedef struct {
    cmg_outline outline; /* of a disk, only its centre at first */
    double disk;         /* its radius, or 0 */
    bool curved;         /* a point whose place depends on the normal's last digits */
} facing_part;

static cmg_point seen(const view *side, vec3 local) {
    return (cmg_point){side->centre.x + dot(side->across[0], local),
                       side->centre.y + dot(side->across[1], local)};
}

static void add_corner(const view *side, vec3 local, cmg_outline *outline) {
    outline->corners[outline->count++] = seen(side, local);
}

static bool lies_flat(const view *side, double slope, double half) {
    return half > 0 && fabs(slope) * lesser(2 * half, side->span) <= side->flat;
}

static void face_box(const view *side, cmg_outline *outline) {
    int steepest = greatest_axis(absolute(side->toward)), count = 0;
    vec3 middle, spans[2] = {{{0}}}; /* the half extents of the axes that lie flat */
    for (int k = 0; k < 3; k++) {
        double half = side->core->half.at[k];
        bool flat = k != steepest && lies_flat(side, side->toward.at[k], half);
        middle.at[k] = flat ? 0 : copysign(half, side->toward.at[k]);
        if (flat)
            spans[count++] = along_axis(k, half);
    }
    if (dot(cross(spans[0], spans[1]), cross(side->across[0], side->across[1])) < 0)
        spans[1] = opposite(spans[1]);
    add_corner(side, minus(minus(middle, spans[0]), spans[1]), outline);
    if (count > 0)
        add_corner(side, minus(plus(middle, spans[0]), spans[1]), outline);
    if (count > 1) {
        add_corner(side, plus(plus(middle, spans[0]), spans[1]), outline);
        add_corner(side, plus(minus(middle, spans[0]), spans[1]), outline);
    }
}

static void face_cylinder(const view *side, facing_part *part) {
    vec3 toward = side->toward, half = side->core->half;
    vec3 rim = cmg_core_support(side->core, toward);
    double sideways = norm(vec(toward.at[0], toward.at[1], 0));
    bool end_on = sideways < fabs(toward.at[2]);
    if (end_on && lies_flat(side, sideways, half.at[0])) {
        add_corner(side, vec(0, 0, rim.at[2]), &part->outline);
        part->disk = half.at[0];
        return;
    }
    add_corner(side, rim, &part->outline);
    part->curved = true;
    if (!end_on && lies_flat(side, toward.at[2], half.at[2]))
        add_corner(side, vec(rim.at[0], rim.at[1], -rim.at[2]), &part->outline);
}

static void face_hull(const view *side, cmg_outline *outline) {
    const cmg_facet *facet =
        cmg_find_facet(side->facets, side->core->hull, side->toward, side->flat);
    cmg_point origin = seen(side, facet->origin), axes[2];
    for (int k = 0; k < 2; k++)
        axes[k] =
            (cmg_point){dot(side->across[0], facet->axes[k]), dot(side->across[1], facet->axes[k])};
    bool mirrored = axes[0].x * axes[1].y < axes[0].y * axes[1].x;
    int count = outline->count = facet->outline.count;
    const cmg_point *corners = facet->outline.corners + (mirrored ? count - 1 : 0);
    for (ptrdiff_t i = 0, step = mirrored ? -1 : 1; i < count; i++) {
        cmg_point own = corners[i * step];
        outline->corners[i] = (cmg_point){origin.x + axes[0].x * own.x + axes[1].x * own.y,
                                          origin.y + axes[0].y * own.x + axes[1].y * own.y};
    }
}

static void find_facing_part(const view *side, facing_part *part) {
    part->outline.count = 0;
    part->disk = 0;
    part->curved = side->core->kind == CMG_CORE_ELLIPSOID;
    if (side->core->kind == CMG_CORE_BOX)
        face_box(side, &part->outline);
    else if (side->core->kind == CMG_CORE_CYLINDER)
        face_cylinder(side, part);
    else if (side->core->kind == CMG_CORE_HULL)
        face_hull(side, &part->outline);
    else
        add_corner(side, cmg_core_support(side->core, side->toward), &part->outline);
}

/* A disk becomes a polygon within it. One corner points at the nearest of the other outline, so the
 * polygon meets that wherever the disk does. */
static void draw_disk(facing_part *part, cmg_point near) {
    cmg_point centre = part->outline.corners[0];
    double x = near.x - centre.x, y = near.y - centre.y, length = sqrt(x * x + y * y);
    cmg_point spoke = {part->disk, 0};
    if (length > ROUNDING * part->disk)
        spoke = (cmg_point){x * part->disk / length, y * part->disk / length};
    for (int i = 0; i < DISK_CORNERS; i++) {
        part->outline.corners[i] = (cmg_point){centre.x + spoke.x, centre.y + spoke.y};
        spoke = (cmg_point){spoke.x * DISK_COSINE - spoke.y * DISK_SINE,
                            spoke.x * DISK_SINE + spoke.y * DISK_COSINE};
    }
    part->outline.count = DISK_CORNERS;
}

static bool is_point(const facing_part *part) {
    return part->outline.count == 1 && part->disk == 0;
}

static cmg_point shared_middle(facing_part *a, facing_part *b, double flat, double size,
                               cmg_patch *patch) {
    if (is_point(a) || is_point(b))
        return (is_point(a) && !(a->curved && is_point(b)) ? a : b)->outline.corners[0];
    if (a->disk > 0 || b->disk > 0) {
        cmg_point of_a = cmg_nearest_on_outline(&a->outline, b->outline.corners[0]);
        cmg_point of_b = cmg_nearest_on_outline(&b->outline, a->outline.corners[0]);
        if (a->disk > 0)
            draw_disk(a, of_b);
        if (b->disk > 0)
            draw_disk(b, of_a);
    }
    bool cuts_b =
        b->outline.count == 2 || (a->outline.count > 2 && b->outline.count > a->outline.count);
    const cmg_outline *subject = cuts_b ? &b->outline : &a->outline;
    const cmg_outline *other = cuts_b ? &a->outline : &b->outline;
    /* Two edges lie along each other for as long as they are within `flat`. */
    double slack = other->count == 2 ? flat : FIRST_SLACK * size;
    cmg_outline shared;
    for (int i = 0; i < MAX_WIDENINGS; i++) {
        cmg_cut_outline(subject, other, slack, &shared);
        if (shared.count > 0)
            return cmg_outline_middle(&shared, 2 * slack, &patch->area, &patch->length);
        slack *= 4;
    }
    return cmg_nearest_on_outline(subject, other->corners[0]);
}

static view view_of_a(const cmg_cores *cores, const view *b) {
    view a = *b;
    a.core = &cores->a;
    a.across[0] = onto_axes(cores->axes, b->across[0]);
    a.across[1] = onto_axes(cores->axes, b->across[1]);
    a.toward = onto_axes(cores->axes, opposite(b->toward));
    a.centre = seen(b, cores->centre);
    return a;
}

/* The longest way across the smaller core. */
static double span_of(const cmg_cores *cores) {
    return 2 * sqrt(lesser(dot(cores->a.half, cores->a.half), dot(cores->b.half, cores->b.half)));
}

/* A's facing part is that of face_box, found without a branch or a square root. */
bool cmg_lies_within_face(const cmg_cores *cores, double flat, cmg_separation *least,
                          vec3 *middle) {
    vec3 half = cores->b.half, own = cores->a.half;
    vec3 room = minus(absolute(cores->centre), plus(cmg_reach_of_a(cores), half));
    int up = greatest_axis(room);
    double sign = copysign(1, cores->centre.at[up]), depth = greater(-room.at[up], 0);
    double squared_half_span = lesser(dot(own, own), dot(half, half));
    vec3 slopes = vec(cores->axes[0].at[up], cores->axes[1].at[up], cores->axes[2].at[up]);
    int steepest = greatest_axis(absolute(slopes));
    vec3 centre = cores->centre, reach = {{0}};
    for (int k = 0; k < 3; k++) {
        double slope = slopes.at[k], squared = lesser(own.at[k] * own.at[k], squared_half_span);
        double flat_half =
            own.at[k] * ((k != steepest) & (4 * slope * slope * squared <= flat * flat));
        centre =
            minus(centre, times(cores->axes[k], copysign(own.at[k] - flat_half, slope * sign)));
        reach = plus(reach, times(absolute(cores->axes[k]), flat_half));
    }
    /* A's deepest vertex must be no nearer to any other face. */
    vec3 normal = along_axis(up, sign), across = minus(vec(1, 1, 1), absolute(normal));
    vec3 margin = minus(half, times_each(plus(absolute(centre), reach), across));
    *middle = plus(times_each(centre, across), times_each(normal, half));
    *least = (cmg_separation){room.at[up], normal, false};
    return lesser(margin.at[0], lesser(margin.at[1], margin.at[2])) >= depth;
}

cmg_patch cmg_find_patch(const cmg_cores *cores, vec3 normal, double flat, cmg_facets *facets) {
    vec3 across = unit(square_to(normal));
    view b = {.core = &cores->b,
              .across = {across, cross(normal, across)},
              .toward = normal,
              .flat = flat,
              .span = span_of(cores),
              .facets = facets};
    view a = view_of_a(cores, &b);
    facing_part parts[2];
    find_facing_part(&a, &parts[0]);
    find_facing_part(&b, &parts[1]);
    cmg_patch patch = {.middle = times(normal, dot(cmg_core_support(&cores->b, normal), normal))};
    cmg_point middle = shared_middle(&parts[0], &parts[1], flat, cores->size, &patch);
    patch.middle =
        plus(patch.middle, plus(times(b.across[0], middle.x), times(b.across[1], middle.y)));
    return patch;
}

cmg_patch cmg_find_patch_on_plane(const cmg_cores *cores, double flat, cmg_facets *facets) {
    view plane = {.across = {vec(1, 0, 0), vec(0, 1, 0)},
                  .toward = vec(0, 0, 1),
                  .flat = flat,
                  .span = INFINITY,
                  .facets = facets};
    view a = view_of_a(cores, &plane);
    facing_part part;
    find_facing_part(&a, &part);
    cmg_patch patch;
    cmg_point middle = cmg_outline_middle(&part.outline, ROUNDING * norm(cores->a.half),
                                          &patch.area, &patch.length);
    patch.middle = vec(middle.x, middle.y, 0);
    return patch;
}
