/* A model's XML, with its included files put in their places. */
#ifndef CMG_IO_MJCF_DOCUMENT_H
#define CMG_IO_MJCF_DOCUMENT_H

#include <libxml/tree.h>

#include "io/scene/mjcf/mjcf.h"

typedef struct cmg_xml_file cmg_xml_file;

typedef struct {
    const cmg_mjcf *mjcf;
    xmlNode *root;
    cmg_strings included; /* paths */
    cmg_xml_file *files;
} cmg_document;

/* Free the document on failure too. */
bool cmg_document_read(const cmg_mjcf *mjcf, cmg_document *document, cmg_error *error);
void cmg_document_free(cmg_document *document);

/* NOLINTBEGIN(bugprone-macro-parentheses): `child` is being declared */
#define CMG_EACH_CHILD(child, parent)                                                              \
    for (xmlNode *child = xmlFirstElementChild(parent); (child);                                   \
         (child) = xmlNextElementSibling(child))
/* NOLINTEND(bugprone-macro-parentheses) */

bool cmg_element_is(const xmlNode *element, const char *name);
/* Whether `word` is among the words of `list`, which single spaces divide. */
bool cmg_is_one_of(const char *word, const char *list);
/* NULL if it is absent. It lives as long as the document. */
const char *cmg_attribute(const xmlNode *element, const char *name);
bool cmg_attribute_is(const xmlNode *element, const char *name, const char *value);

/* Of the file that the element was written in. */
const char *cmg_element_directory(const xmlNode *element);
/* Puts the element's file, line and name before the message. */
void cmg_locate_element(const xmlNode *element, cmg_error *error);

#define cmg_fail_element(error, element, ...)                                                      \
    (cmg_set_error(error, CMG_BAD_INPUT, __VA_ARGS__), cmg_locate_element(element, error),         \
     cmg_false())

#endif
