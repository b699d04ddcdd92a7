/* cmocka with the headers that it needs first, and a seeded generator for property tests. */
#ifndef CMG_TESTS_TESTING_H
#define CMG_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The seed is the generator's whole state. */
uint64_t random_bits(uint64_t *seed);
double random_between(uint64_t *seed, double low, double high);
int random_below(uint64_t *seed, int limit);

/* Fails, showing both texts, unless `part` occurs in `text`. */
void assert_contains(const char *text, const char *part);

#endif
