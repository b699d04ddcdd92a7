/* Bodies spend much of a recording at rest on one another, where a simulator leaves a gap of about
 * -0.2 mm, or -1.5 mm in a grasp. A scene that does not fit the poses shows in those gaps. */
#include "core/fit/verdict.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double RESTING_GAP = 0.002; /* either side of zero */
static const double SUNK_GAP = -0.003;
static const double STEADY_GAP = 0.0005; /* gaps that differ by less count as the same */
static const double STILL_STEP = 0.0002; /* from one sampled row to the next */

/* Fewer rows than this prove nothing. */
enum { FEWEST_ROWS = 5, FEWEST_STILL_ROWS = 20 };

typedef struct {
    const cmg_trial *sample;
    cmg_pose *poses; /* [rows, bodies], read in another way */
    float *gap;      /* [rows, pairs], of those poses */
    float *values;   /* [2, rows], for medians */
    cmg_verdict *verdict;
    bool written; /* false once a text could not be */
    cmg_error *error;
} judge;

cmg_word cmg_gap_text(double gap) {
    cmg_word word;
    if (fabs(gap) < 1)
        snprintf(word.text, sizeof word.text, "%.2f mm", 1000 * gap);
    else
        snprintf(word.text, sizeof word.text, "%.4g m", gap);
    return word;
}

static int compare_floats(const void *a, const void *b) {
    float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

float cmg_median(float *values, size_t count) {
    qsort(values, count, sizeof *values, compare_floats);
    return values[count / 2];
}

/* Gives the verdict, and is true. */
#define FIND(work, kind, ...)                                                                      \
    ((work)->verdict->misfit = (kind),                                                             \
     (work)->written &= cmg_bytes_print(&(work)->verdict->evidence, (work)->error, __VA_ARGS__),   \
     true)

static bool is_common(const cmg_trial *sample, size_t rows, double share) {
    return rows >= FEWEST_ROWS && (double)rows >= share * (double)sample->rows;
}

static int percent(const cmg_trial *sample, size_t rows) {
    return (int)lround(100.0 * (double)rows / (double)sample->rows);
}

/* A user who expects soft contacts says so with epsilon_pen. */
static bool is_sunk(const cmg_trial *sample, float gap) {
    return gap < fmin(SUNK_GAP, -0.3 * cmg_too_deep(sample->catalog->epsilon_pen));
}

static bool touches(const cmg_trial *sample, float gap) {
    return gap < fmax(sample->catalog->epsilon_on, STEADY_GAP);
}

/* ---- Other ways to read the poses ---- */

static bool rests_better(float gap, float rival) {
    return fabsf(gap) <= RESTING_GAP && fabsf(rival) > 2 * fabsf(gap) + STEADY_GAP;
}

/* Counts of rows. */
typedef struct {
    size_t mended, broken; /* at rest only in the other way; only as read */
    size_t raised;         /* mended, and sunk as read */
} tally;

/* A body that only passes through a surface does not rest on it. */
static bool is_steady(const cmg_trial *sample, const float *gap, size_t at) {
    size_t step = sample->pairs;
    return (at >= step && fabsf(gap[at] - gap[at - step]) < STEADY_GAP) ||
           (at + step < sample->rows * step && fabsf(gap[at] - gap[at + step]) < STEADY_GAP);
}

static tally tally_pair(const judge *work, size_t pair) {
    const cmg_trial *sample = work->sample;
    tally counts = {0};
    for (size_t at = pair; at < sample->rows * sample->pairs; at += sample->pairs) {
        bool mended =
            rests_better(work->gap[at], sample->gap[at]) && is_steady(sample, work->gap, at);
        counts.mended += mended;
        counts.raised += mended && is_sunk(sample, sample->gap[at]);
        counts.broken += rests_better(sample->gap[at], work->gap[at]);
    }
    return counts;
}

/* The pair that shows best that the poses fit clearly better, or -1 if they do not. One pair is
 * enough when they raise it from deep overlap, as when just one source has the wrong order. */
static int best_witness(const judge *work, const cmg_pose *poses) {
    const cmg_trial *sample = work->sample;
    cmg_trial_measure(sample, poses, sample->rows, work->gap);
    tally total = {0};
    size_t most = 0;
    int witness = -1;
    for (size_t pair = 0; pair < sample->pairs; pair++) {
        tally counts = tally_pair(work, pair);
        if (is_common(sample, counts.raised, 0.25) && counts.raised > 4 * counts.broken)
            return (int)pair;
        total.mended += counts.mended;
        total.broken += counts.broken;
        if (counts.mended > most) {
            most = counts.mended;
            witness = (int)pair;
        }
    }
    return is_common(sample, total.mended, 0.1) && total.mended > 4 * total.broken ? witness : -1;
}

/* The typical gaps of a pair in the rows that the other way mends. */
static void mended_gaps(const judge *work, int pair, float *as_read, float *mended) {
    const cmg_trial *sample = work->sample;
    float *before = work->values, *after = work->values + sample->rows;
    size_t count = 0;
    for (size_t at = (size_t)pair; at < sample->rows * sample->pairs; at += sample->pairs) {
        if (rests_better(work->gap[at], sample->gap[at])) {
            before[count] = sample->gap[at];
            after[count++] = work->gap[at];
        }
    }
    *as_read = cmg_median(before, count);
    *mended = cmg_median(after, count);
}

static bool same_rotation(const cmg_pose *a, const cmg_pose *b) {
    double dot = 0;
    for (int i = 0; i < 4; i++)
        dot += a->quaternion[i] * b->quaternion[i];
    return fabs(dot) > 1 - 1e-5;
}

/* A wrong order can turn symmetric shapes onto themselves, which changes no gap but swaps faces.
 * It still shows in a body that is both recorded and fixed by the scene. Returns one, or -1. */
static int fixed_witness(const cmg_trial *sample, const cmg_pose *poses) {
    for (size_t body = 0; body < sample->bodies; body++) {
        const cmg_body *known = &sample->catalog->scene->bodies[body];
        size_t mended = 0;
        for (size_t at = body; known->fixed && at < sample->rows * sample->bodies;
             at += sample->bodies)
            mended += same_rotation(&poses[at], &known->pose) &&
                      !same_rotation(&sample->poses[at], &known->pose);
        if (is_common(sample, mended, 0.9))
            return (int)body;
    }
    return -1;
}

static bool same_poses(const cmg_trial *sample, const cmg_pose *a, const cmg_pose *b) {
    for (size_t at = 0; at < sample->rows * sample->bodies; at++)
        if (!same_rotation(&a[at], &b[at]))
            return false;
    return true;
}

static bool finds_order(judge *work, const cmg_pose *poses, cmg_misfit misfit) {
    const cmg_trial *sample = work->sample;
    const cmg_catalog *catalog = sample->catalog;
    if (same_poses(sample, poses, sample->poses))
        return false;
    int pair = best_witness(work, poses);
    if (pair >= 0) {
        int a = catalog->pairs[pair].a;
        bool is_turned = false;
        for (size_t at = (size_t)a; at < sample->rows * sample->bodies; at += sample->bodies)
            is_turned |= !same_rotation(&poses[at], &sample->poses[at]);
        work->verdict->body = is_turned ? a : catalog->pairs[pair].b;
        float as_read, mended;
        mended_gaps(work, pair, &as_read, &mended);
        return FIND(work, misfit, "with it %s rests at %s, and as read at %s",
                    cmg_pair_name(catalog, pair), cmg_gap_text(mended).text,
                    cmg_gap_text(as_read).text);
    }
    int body = work->verdict->body = fixed_witness(sample, poses);
    return body >= 0 &&
           FIND(work, misfit,
                "only with it does the recorded pose of %s match its fixed pose in the scene",
                catalog->scene->bodies[body].name);
}

/* One gap that never changes is one number, and may be some size in another unit by chance. So the
 * pair must also leave its rest, or another pair rest at a gap of its own, or a body lie further
 * off than any would in metres. */
static bool has_second_sign(const judge *work, size_t witness, float as_read) {
    const double far = 5;
    const cmg_trial *sample = work->sample;
    for (size_t at = 0; at < sample->rows * sample->bodies; at++)
        for (int axis = 0; axis < 3 && sample->recorded[at % sample->bodies]; axis++)
            if (fabs(sample->poses[at].position[axis]) > far)
                return true;
    for (size_t at = 0; at < sample->rows * sample->pairs; at++) {
        bool is_sign = at % sample->pairs == witness
                           ? work->gap[at] > RESTING_GAP
                           : rests_better(work->gap[at], sample->gap[at]) &&
                                 is_steady(sample, work->gap, at) &&
                                 fabsf(sample->gap[at] - as_read) > 0.1f * fabsf(as_read);
        if (is_sign)
            return true;
    }
    return false;
}

/* Called only once the scene is known not to fit. */
static void try_units(judge *work) {
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"millimetres", 0.001}, {"centimetres", 0.01}, {"inches", 0.0254}};
    const cmg_trial *sample = work->sample;
    for (size_t unit = 0; unit < sizeof units / sizeof *units; unit++) {
        for (size_t at = 0; at < sample->rows * sample->bodies; at++) {
            work->poses[at] = sample->poses[at];
            for (int axis = 0; axis < 3 && sample->recorded[at % sample->bodies]; axis++)
                work->poses[at].position[axis] *= units[unit].metres;
        }
        int pair = best_witness(work, work->poses);
        if (pair < 0)
            continue;
        float as_read, mended;
        mended_gaps(work, pair, &as_read, &mended);
        /* Shrinking brings any small body near the ground, which is no sign that it rests there. */
        if (fabsf(mended) > 0.05 * units[unit].metres * fabsf(as_read) ||
            !has_second_sign(work, (size_t)pair, as_read))
            continue;
        work->verdict->unit = units[unit].name;
        work->written &=
            cmg_bytes_print(&work->verdict->unit_evidence, work->error, "%s rests at %s",
                            cmg_pair_name(sample->catalog, pair), cmg_gap_text(mended).text);
        return;
    }
}

/* ---- Signs in the poses as they were read ---- */

/* Leaves the gaps in `work->values`. */
static size_t collect_sunk(const judge *work, size_t pair) {
    const cmg_trial *sample = work->sample;
    size_t count = 0;
    for (size_t at = pair; at < sample->rows * sample->pairs; at += sample->pairs)
        if (is_sunk(sample, sample->gap[at]))
            work->values[count++] = -sample->gap[at];
    return count;
}

static bool finds_overlap(judge *work) {
    const cmg_trial *sample = work->sample;
    size_t worst = 0, most = 0, sunk_pairs = 0;
    for (size_t pair = 0; pair < sample->pairs; pair++) {
        size_t rows = collect_sunk(work, pair);
        sunk_pairs += is_common(sample, rows, 0.25);
        if (rows > most) {
            most = rows;
            worst = pair;
        }
    }
    if (sunk_pairs == 0)
        return false;
    char others[64] = "";
    if (sunk_pairs > 1)
        snprintf(others, sizeof others, ", and is one of %zu such pairs", sunk_pairs);
    float depth = cmg_median(work->values, collect_sunk(work, worst));
    return FIND(work, CMG_SUNK, "%s overlaps by about %s in %d%% of %zu sampled rows%s",
                cmg_pair_name(sample->catalog, (int)worst), cmg_gap_text(depth).text,
                percent(sample, most), sample->rows, others);
}

static bool touches_nothing(const cmg_trial *sample, size_t row, int body) {
    for (size_t pair = 0; pair < sample->pairs; pair++) {
        const cmg_catalog_pair *bodies = &sample->catalog->pairs[pair];
        if ((bodies->a == body || bodies->b == body) &&
            touches(sample, sample->gap[row * sample->pairs + pair]))
            return false;
    }
    return !sample->touching[row * sample->bodies + (size_t)body];
}

/* Whether the body, let down by the pair's gap in that row, just meets the other. */
static bool stands_above(const judge *work, size_t row, size_t pair, int body) {
    const cmg_trial *sample = work->sample;
    memcpy(work->poses, sample->poses + row * sample->bodies, sample->bodies * sizeof(cmg_pose));
    work->poses[body].position[2] -= sample->gap[row * sample->pairs + pair];
    cmg_trial_measure(sample, work->poses, 1, work->gap);
    return fabsf(work->gap[pair]) < STEADY_GAP;
}

static bool is_still(const cmg_trial *sample, size_t row, int body) {
    const double *now = sample->poses[row * sample->bodies + (size_t)body].position;
    const double *before = sample->poses[(row - 1) * sample->bodies + (size_t)body].position;
    return hypot(hypot(now[0] - before[0], now[1] - before[1]), now[2] - before[2]) < STILL_STEP;
}

/* A body that touches nothing, yet lies still at the least height that it has over another, rests
 * on something that the scene has put too low. A tool that keeps its height moves about there. */
static bool finds_hovering_of(judge *work, size_t pair, int body, int other) {
    const cmg_trial *sample = work->sample;
    if (!sample->recorded[body] || sample->catalog->scene->bodies[body].fixed)
        return false;
    for (size_t row = 0; row < sample->rows; row++)
        work->values[row] = sample->gap[row * sample->pairs + pair];
    cmg_median(work->values, sample->rows);
    /* Below the lowest tenth lie the moments when it is pressed down. */
    float height = work->values[sample->rows / 10];
    if (touches(sample, height) || work->values[0] < height + SUNK_GAP)
        return false;
    size_t free_rows = 0, rows = 0, example = 0;
    for (size_t row = 1; row < sample->rows; row++) {
        if (fabsf(sample->gap[row * sample->pairs + pair] - height) >= STEADY_GAP ||
            !touches_nothing(sample, row, body))
            continue;
        free_rows++;
        if (is_still(sample, row, body)) {
            rows++;
            example = row;
        }
    }
    if (rows < FEWEST_STILL_ROWS || !is_common(sample, rows, 0.05) || 3 * rows < 2 * free_rows ||
        !stands_above(work, example, pair, body))
        return false;
    const cmg_body *bodies = sample->catalog->scene->bodies;
    work->verdict->body = body;
    return FIND(work, CMG_HOVERING,
                "it hovers %s above %s, touching nothing, in %d%% of %zu sampled rows",
                cmg_gap_text(height).text, bodies[other].name, percent(sample, rows), sample->rows);
}

static bool finds_hovering(judge *work) {
    enum { MOST_PAIRS = 256 }; /* each may cost a pass over the whole sample */
    for (size_t pair = 0; pair < work->sample->pairs && pair < MOST_PAIRS; pair++) {
        const cmg_catalog_pair *bodies = &work->sample->catalog->pairs[pair];
        if (finds_hovering_of(work, pair, bodies->a, bodies->b) ||
            finds_hovering_of(work, pair, bodies->b, bodies->a))
            return true;
    }
    return false;
}

static bool finds_no_contact(judge *work) {
    const cmg_trial *sample = work->sample;
    size_t nearest = 0;
    for (size_t at = 0; at < sample->rows * sample->pairs; at++)
        if (sample->gap[at] < sample->gap[nearest])
            nearest = at;
    float gap = sample->gap[nearest];
    return !touches(sample, gap) &&
           !memchr(sample->touching, true, sample->rows * sample->bodies) &&
           FIND(work, CMG_NO_CONTACT, "%s comes no nearer than %s",
                cmg_pair_name(sample->catalog, (int)(nearest % sample->pairs)),
                cmg_gap_text(gap).text);
}

static void decide(judge *work) {
    const cmg_trial *sample = work->sample;
    if (finds_order(work, sample->rechosen, CMG_MISCHOSEN_ORDER) ||
        (!same_poses(sample, sample->turned, sample->rechosen) &&
         finds_order(work, sample->turned, CMG_OTHER_ORDER)))
        return;
    if (finds_overlap(work) || finds_hovering(work) || finds_no_contact(work))
        try_units(work);
}

bool cmg_judge_trial(const cmg_trial *trial, cmg_verdict *verdict, cmg_error *error) {
    *verdict = (cmg_verdict){0};
    if (trial->rows < FEWEST_ROWS)
        return true;
    judge work = {trial,
                  cmg_allocate(trial->rows * trial->bodies, sizeof(cmg_pose), error),
                  cmg_allocate(trial->rows * trial->pairs, sizeof(float), error),
                  cmg_allocate(2 * trial->rows, sizeof(float), error),
                  verdict,
                  .error = error};
    work.written = work.poses && work.gap && work.values;
    if (work.written)
        decide(&work);
    free(work.poses);
    free(work.gap);
    free(work.values);
    return work.written;
}

void cmg_verdict_free(cmg_verdict *verdict) {
    cmg_bytes_free(&verdict->evidence);
    cmg_bytes_free(&verdict->unit_evidence);
}
