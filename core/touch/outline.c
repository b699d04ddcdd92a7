#include "core/touch/outline.h"

#include <string.h>

#include "core/convex/vector.h"

enum { RING_ROOM = 3 * CMG_OUTLINE_CORNERS };

/* As a share of the slack, the distance below which two corners count as level with each other. */
#define SLACK_SHARE 1e-5

static cmg_point from_to(cmg_point from, cmg_point to) {
    return (cmg_point){to.x - from.x, to.y - from.y};
}

static cmg_point step_along(cmg_point from, cmg_point way, double share) {
    return (cmg_point){from.x + way.x * share, from.y + way.y * share};
}

static double along(cmg_point a, cmg_point b) {
    return a.x * b.x + a.y * b.y;
}

/* Positive if b lies to the left of a. */
static double leftward(cmg_point a, cmg_point b) {
    return a.x * b.y - a.y * b.x;
}

static int farthest_from(const cmg_outline *outline, cmg_point point) {
    int best = 0;
    double most = 0;
    for (int i = 0; i < outline->count; i++) {
        cmg_point way = from_to(point, outline->corners[i]);
        best = along(way, way) > most ? i : best;
        most = greater(along(way, way), most);
    }
    return best;
}

/* Appends the corners that lie to the right of the way from one corner to another, in order, and
 * then the latter. It reorders the points.
 * NOLINTNEXTLINE(misc-no-recursion): each level takes at least one of a bounded number of points */
static void wrap_side(cmg_point from, cmg_point to, cmg_point *points, int count, double slack,
                      cmg_outline *outline) {
    cmg_point way = from_to(from, to), apex = to;
    double least = slack * sqrt(along(way, way)), most = least;
    int outside = 0;
    for (int i = 0; i < count; i++) {
        cmg_point point = points[i];
        double right = leftward(from_to(from, point), way);
        if (!(right > least))
            continue;
        points[i] = points[outside];
        points[outside++] = point;
        apex = right > most ? point : apex;
        most = greater(right, most);
    }
    if (outside > 0) {
        wrap_side(from, apex, points, outside, slack, outline);
        wrap_side(apex, to, points, outside, slack, outline);
    } else if (outline->count < CMG_OUTLINE_ROOM) {
        outline->corners[outline->count++] = to;
    }
}

void cmg_wrap_outline(cmg_outline *outline, double slack) {
    cmg_point points[CMG_OUTLINE_ROOM];
    int count = outline->count;
    cmg_point first = outline->corners[farthest_from(outline, outline->corners[0])];
    cmg_point second = outline->corners[farthest_from(outline, first)];
    memcpy(points, outline->corners, (size_t)count * sizeof *points);
    cmg_point way = from_to(first, second);
    if (along(way, way) <= slack * slack) {
        outline->count = 1;
        return;
    }
    do {
        outline->count = 0;
        wrap_side(first, second, points, count, slack, outline);
        wrap_side(second, first, points, count, slack, outline);
        slack *= 4;
    } while (outline->count > CMG_OUTLINE_CORNERS);
}

/* A figure while it is being cut: corners in a ring, of which each cut takes a run and adds two. */
typedef struct {
    cmg_point corners[RING_ROOM];
    int16_t next[RING_ROOM], previous[RING_ROOM];
    int used, count;
    int outermost; /* for the last line */
} ring;

/* What is kept lies to its left, or within the slack of it. */
typedef struct {
    cmg_point way;
    double offset;
} line;

static double inside(line cut, cmg_point point) {
    return leftward(cut.way, point) - cut.offset;
}

static void link(ring *figure, int from, int to) {
    figure->next[from] = (int16_t)to;
    figure->previous[to] = (int16_t)from;
}

/* Adds the point where the line crosses the way from a corner that stays to one that goes. */
static int add_crossing(ring *figure, line cut, int stays, int goes) {
    cmg_point from = figure->corners[stays], to = figure->corners[goes];
    double within = inside(cut, from);
    figure->corners[figure->used] =
        step_along(from, from_to(from, to), within / (within - inside(cut, to)));
    figure->count++;
    return figure->used++;
}

/* Lines come anticlockwise, so the outermost corner only ever moves on. */
static double find_outermost(ring *figure, line cut, double rounding) {
    int corner = figure->outermost;
    double least = inside(cut, figure->corners[corner]);
    for (int steps = 1; steps < figure->count; steps++) {
        double following = inside(cut, figure->corners[figure->next[corner]]);
        if (following > least + rounding)
            break;
        corner = figure->next[corner];
        least = following;
    }
    figure->outermost = corner;
    return least;
}

/* Cuts off the run around the outermost corner. False if nothing is left. */
static bool cut_off(ring *figure, line cut) {
    int first = figure->outermost, last = first;
    for (figure->count--; inside(cut, figure->corners[figure->next[last]]) < 0; figure->count--) {
        if (figure->count == 0)
            return false;
        last = figure->next[last];
    }
    for (; inside(cut, figure->corners[figure->previous[first]]) < 0; figure->count--)
        first = figure->previous[first];
    int before = figure->previous[first], after = figure->next[last];
    int entry = add_crossing(figure, cut, before, first);
    figure->outermost = add_crossing(figure, cut, after, last);
    link(figure, before, entry);
    link(figure, entry, figure->outermost);
    link(figure, figure->outermost, after);
    return true;
}

/* A segment has four sides, with one across each end. */
static line side_of(const cmg_outline *outline, int i, double slack) {
    bool is_end = outline->count == 2 && i % 2;
    int from = outline->count == 2 ? (i + 1) / 2 % 2 : i;
    cmg_point start = outline->corners[from];
    cmg_point way = from_to(start, outline->corners[from + 1 < outline->count ? from + 1 : 0]);
    if (is_end)
        way = (cmg_point){way.y, -way.x};
    /* A polygon's slack is only for rounding, and need not be exact. */
    double length = outline->count == 2 ? sqrt(along(way, way)) : fabs(way.x) + fabs(way.y);
    return (line){way, leftward(way, start) - slack * length};
}

static void start_ring(const cmg_outline *subject, line first, ring *figure) {
    figure->used = figure->count = subject->count;
    figure->outermost = 0;
    double least = INFINITY;
    for (int i = 0; i < subject->count; i++) {
        double within = inside(first, subject->corners[i]);
        figure->outermost = within < least ? i : figure->outermost;
        least = lesser(within, least);
        figure->corners[i] = subject->corners[i];
        figure->next[i] = (int16_t)(i + 1);
        figure->previous[i] = (int16_t)(i - 1);
    }
    link(figure, subject->count - 1, 0);
}

void cmg_cut_outline(const cmg_outline *subject, const cmg_outline *other, double slack,
                     cmg_outline *result) {
    ring figure;
    if (subject->count <= 0) {
        result->count = 0;
        return;
    }
    start_ring(subject, side_of(other, 0, slack), &figure);
    result->count = 0;
    for (int i = 0, sides = other->count == 2 ? 4 : other->count; i < sides; i++) {
        line cut = side_of(other, i, slack);
        double rounding = SLACK_SHARE * slack * (fabs(cut.way.x) + fabs(cut.way.y));
        if (find_outermost(&figure, cut, rounding) < 0 && !cut_off(&figure, cut))
            return;
    }
    result->count = figure.count;
    for (int i = 0, corner = figure.outermost; i < figure.count; i++) {
        result->corners[i] = figure.corners[corner];
        corner = figure.next[corner];
    }
}

cmg_point cmg_outline_middle(const cmg_outline *outline, double slack, double *area,
                             double *length) {
    cmg_point first = outline->corners[0], moment = {0, 0};
    double doubled = 0, reach = 0;
    cmg_point a = from_to(first, outline->corners[outline->count > 1]);
    for (int i = 2; i < outline->count; i++) {
        cmg_point b = from_to(first, outline->corners[i]);
        doubled += leftward(a, b);
        moment = step_along(moment, (cmg_point){a.x + b.x, a.y + b.y}, leftward(a, b));
        reach = greater(reach, along(a, a));
        a = b;
    }
    *area = *length = 0;
    if (doubled > 0 && doubled * doubled > 4 * slack * slack * greater(reach, along(a, a))) {
        *area = doubled / 2;
        return step_along(first, moment, 1 / (3 * doubled));
    }
    cmg_point end = outline->corners[farthest_from(outline, first)];
    cmg_point way = from_to(end, outline->corners[farthest_from(outline, end)]);
    *length = sqrt(along(way, way));
    return step_along(end, way, 0.5);
}

cmg_point cmg_nearest_on_outline(const cmg_outline *outline, cmg_point point) {
    cmg_point best = outline->corners[0];
    double least = INFINITY;
    for (int i = 0; i < outline->count; i++) {
        cmg_point start = outline->corners[i];
        cmg_point way = from_to(start, outline->corners[(i + 1) % outline->count]);
        double squared = along(way, way), toward = along(from_to(start, point), way);
        cmg_point near = step_along(start, way, squared > 0 ? clamp(toward / squared, 0, 1) : 0);
        cmg_point rest = from_to(near, point);
        best = along(rest, rest) < least ? near : best;
        least = lesser(along(rest, rest), least);
    }
    return best;
}
