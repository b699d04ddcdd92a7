#include "pipeline/mpi/quota.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The file's first or second number; 0 for "max", and where there is no such file. */
static double number_in(const char *folder, const char *name, int which) {
    char path[PATH_MAX + 32], line[64] = "", *rest = line;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    double number = 0;
    if (fgets(line, sizeof line, file))
        for (int i = 0; i <= which; i++)
            number = strtod(rest, &rest);
    fclose(file);
    return number;
}

/* A group has the files of one version of the interface, so one term of each sum is 0. */
static double quota_of(const char *folder) {
    double time = number_in(folder, "cpu.max", 0) + number_in(folder, "cpu.cfs_quota_us", 0);
    double period = number_in(folder, "cpu.max", 1) + number_in(folder, "cpu.cfs_period_us", 0);
    return time > 0 && period > 0 ? time / period : INFINITY;
}

/* Each group above binds too. A container may see its own group as the mount's root. */
static double least_quota_above(const char *mount, const char *controllers, char *group) {
    double least = INFINITY;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, group);
        least = fmin(least, quota_of(folder));
    }
    return least;
}

double cmg_cpu_quota(const char *membership, const char *mount) {
    FILE *file = fopen(membership, "r");
    if (!file)
        return INFINITY;
    double least = INFINITY;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        /* ID:CONTROLLERS:GROUP, where version 2 lists no controllers. */
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (rest)
            least = fmin(least, least_quota_above(mount, controllers, strsep(&rest, "\n")));
    }
    fclose(file);
    return least;
}
