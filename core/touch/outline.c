#include "core/touch/outline.h"

#include <string.h>

#include "core/convex/vector.h"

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

/* Keeps what lies to the left of a line, or within `slack` of it. False if that is everything. */
static bool cut_by_line(const cmg_outline *subject, cmg_point start, cmg_point way, double slack,
                        cmg_outline *result) {
    double inside[CMG_OUTLINE_ROOM], least = INFINITY;
    slack *= sqrt(along(way, way));
    for (int i = 0; i < subject->count; i++) {
        inside[i] = leftward(way, from_to(start, subject->corners[i])) + slack;
        least = lesser(least, inside[i]);
    }
    if (least >= 0)
        return false;
    result->count = 0;
    for (int i = 0; i < subject->count && result->count + 2 <= CMG_OUTLINE_ROOM; i++) {
        int next = i + 1 < subject->count ? i + 1 : 0;
        cmg_point corner = subject->corners[i];
        if (inside[i] >= 0)
            result->corners[result->count++] = corner;
        /* A segment has one side, not two. */
        if ((inside[i] >= 0) != (inside[next] >= 0) && (subject->count > 2 || i == 0))
            result->corners[result->count++] =
                step_along(corner, from_to(corner, subject->corners[next]),
                           inside[i] / (inside[i] - inside[next]));
    }
    return true;
}

void cmg_cut_outline(const cmg_outline *subject, const cmg_outline *other, double slack,
                     cmg_outline *result) {
    cmg_outline spare;
    const cmg_outline *left = subject;
    /* A segment is closed by a line across each end. */
    for (int i = 0; i < (other->count == 2 ? 4 : other->count); i++) {
        cmg_point start = other->corners[i % other->count];
        cmg_point way = from_to(start, other->corners[(i + 1) % other->count]);
        if (i >= other->count)
            way = (cmg_point){way.y, -way.x};
        cmg_outline *target = left == result ? &spare : result;
        if (cut_by_line(left, start, way, slack, target))
            left = target;
    }
    result->count = left->count;
    memmove(result->corners, left->corners, (size_t)left->count * sizeof *left->corners);
}

cmg_point cmg_outline_middle(const cmg_outline *outline, double slack, double *area,
                             double *length) {
    cmg_point first = outline->corners[0], moment = {0, 0};
    double doubled = 0;
    for (int i = 2; i < outline->count; i++) {
        cmg_point a = from_to(first, outline->corners[i - 1]);
        cmg_point b = from_to(first, outline->corners[i]);
        doubled += leftward(a, b);
        moment = step_along(moment, (cmg_point){a.x + b.x, a.y + b.y}, leftward(a, b));
    }
    cmg_point end = outline->corners[farthest_from(outline, first)];
    cmg_point way = from_to(end, outline->corners[farthest_from(outline, end)]);
    bool thin = !(doubled > 0) || doubled * doubled <= 4 * slack * slack * along(way, way);
    *area = thin ? 0 : doubled / 2;
    *length = thin ? sqrt(along(way, way)) : 0;
    return thin ? step_along(end, way, 0.5) : step_along(first, moment, 1 / (3 * doubled));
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
