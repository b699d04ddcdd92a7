/* The share of the processors that a container or a service is given by its control group. */
#ifndef CMG_PIPELINE_MPI_QUOTA_H
#define CMG_PIPELINE_MPI_QUOTA_H

/* In cores, or INFINITY without a limit. `membership` is a file like /proc/self/cgroup, and `mount`
 * a folder like /sys/fs/cgroup. */
double cmg_cpu_quota(const char *membership, const char *mount);

#endif
