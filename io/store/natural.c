#include "io/store/natural.h"

#include <ctype.h>
#include <string.h>

/* Moves both texts past their numbers. strverscmp would take 010 for a fraction, below 09. */
static int compare_numbers(const char **a, const char **b) {
    const char *digits_a = *a + strspn(*a, "0"), *digits_b = *b + strspn(*b, "0");
    size_t length_a = strspn(digits_a, "0123456789"), length_b = strspn(digits_b, "0123456789");
    *a = digits_a + length_a;
    *b = digits_b + length_b;
    if (length_a != length_b)
        return length_a < length_b ? -1 : 1;
    return strncmp(digits_a, digits_b, length_a);
}

int cmg_natural_compare(const char *a, const char *b) {
    const char *rest_a = a, *rest_b = b;
    while (*rest_a || *rest_b) {
        int order;
        if (isdigit((unsigned char)*rest_a) && isdigit((unsigned char)*rest_b))
            order = compare_numbers(&rest_a, &rest_b);
        else
            order = (unsigned char)*rest_a++ - (unsigned char)*rest_b++;
        if (order != 0)
            return order;
    }
    return strcmp(a, b);
}

int cmg_compare_entries(const struct dirent **a, const struct dirent **b) {
    return cmg_natural_compare((*a)->d_name, (*b)->d_name);
}
