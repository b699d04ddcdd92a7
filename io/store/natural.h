/* Natural order: demo_2 comes before demo_10. */
#ifndef CMG_IO_NATURAL_H
#define CMG_IO_NATURAL_H

#include <dirent.h>

/* As strcmp, but runs of digits compare by value. It is 0 only for equal texts. */
int cmg_natural_compare(const char *a, const char *b);

/* The same, for scandir. */
int cmg_compare_entries(const struct dirent **a, const struct dirent **b);

#endif
