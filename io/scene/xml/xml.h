/* XML files as trees of elements that know their file and line. Text between elements is dropped.
 */
#ifndef CMG_IO_SCENE_XML_H
#define CMG_IO_SCENE_XML_H

#include <string.h>

#include "core/error.h"

enum { CMG_MAX_XML_DEPTH = 256 };

typedef struct cmg_xml_file {
    char *place, *directory;
    struct cmg_xml_file *next;
} cmg_xml_file;

typedef struct cmg_element {
    const char *name;         /* with its prefix, as in xacro:macro */
    const cmg_xml_file *file; /* that it was written in */
    int line;
    int offset; /* of its tag in the text, or -1 if that is not known */
    int slot;   /* 0, for the reader's own use */
    struct cmg_element *children, *next;
    struct cmg_element *made_before; /* links all, for freeing */
    const char *attributes[];        /* a name and a value each, then NULL */
} cmg_element;

/* It holds the elements of any number of files. A zeroed one is empty. */
typedef struct {
    cmg_element *last_made;
    cmg_xml_file *files;
} cmg_document;

typedef struct {
    const char *text, *place; /* UTF-8, and what starts each message */
    const char *directory;    /* only kept, for the elements' readers */
    const char *left_out;     /* elements to pass over, as for cmg_is_one_of; may be NULL */
} cmg_xml_text;

/* The file's root, or NULL. Declared entities are refused. Free the document on failure too. */
cmg_element *cmg_document_add(cmg_document *document, const cmg_xml_text *xml, cmg_error *error);
void cmg_document_free(cmg_document *document);

/* NOLINTBEGIN(bugprone-macro-parentheses): `child` is being declared */
#define CMG_EACH_CHILD(child, parent)                                                              \
    for (cmg_element *child = (parent)->children; (child); (child) = (child)->next)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool cmg_element_is(const cmg_element *element, const char *name) {
    return element->name[0] == name[0] && strcmp(element->name, name) == 0;
}

/* NULL if it is absent. It lives as long as the document. */
static inline const char *cmg_attribute(const cmg_element *element, const char *name) {
    for (const char *const *at = element->attributes; *at; at += 2)
        if (at[0][0] == name[0] && strcmp(at[0], name) == 0)
            return at[1];
    return NULL;
}

bool cmg_attribute_is(const cmg_element *element, const char *name, const char *value);
/* The first child of that name, or NULL. `parent` may be NULL. */
cmg_element *cmg_child(const cmg_element *parent, const char *name);
/* Whether `word` is among the words of `list`, which single spaces divide. */
bool cmg_is_one_of(const char *word, const char *list);

/* How many numbers the text holds, of which the first `room` are stored. It is -1 for NULL, and for
 * a text with anything but finite numbers. */
int64_t cmg_read_numbers(const char *text, double *numbers, size_t room);
/* Exactly `count` numbers, if the element gives the text. */
bool cmg_read_vector(const cmg_element *element, const char *name, const char *text,
                     double *numbers, int count, cmg_error *error);
/* strtod in the C locale, whichever the program around the library has set. */
double cmg_read_number(const char *text, char **end);

/* Refuses an attribute that is not among the words of `known`, and names the nearest. */
bool cmg_check_attributes_among(const cmg_element *element, const char *known, cmg_error *error);

/* Puts the element's file, line and name before the message. */
void cmg_locate_element(const cmg_element *element, cmg_error *error);

#define cmg_fail_element(error, element, ...)                                                      \
    (cmg_set_error(error, CMG_BAD_INPUT, __VA_ARGS__), cmg_locate_element(element, error),         \
     cmg_false())
#define cmg_fail_too_deep(error, element)                                                          \
    cmg_fail_element(error, element,                                                               \
                     "elements are nested deeper than the limit of %d; flatten them",              \
                     CMG_MAX_XML_DEPTH)

#endif
