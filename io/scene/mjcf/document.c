#include "io/scene/mjcf/document.h"

#include <libxml/parser.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/scene/json/scene_file.h"
#include "io/scene/mjcf/paths.h"
#include "io/text_file.h"

enum { MOST_DEPTH = 256, MOST_INCLUDES = 4096 };

/* Each element's _private points to the file that it came from. */
struct cmg_xml_file {
    char *place, *directory;
    xmlDoc *tree;
    cmg_xml_file *next;
};

bool cmg_element_is(const xmlNode *element, const char *name) {
    return strcmp((const char *)element->name, name) == 0;
}

bool cmg_is_one_of(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

/* Entities are refused, so a value is one text node. */
const char *cmg_attribute(const xmlNode *element, const char *name) {
    for (const xmlAttr *at = element->properties; at; at = at->next)
        if (!at->ns && strcmp((const char *)at->name, name) == 0)
            return at->children && at->children->content ? (const char *)at->children->content : "";
    return NULL;
}

bool cmg_attribute_is(const xmlNode *element, const char *name, const char *value) {
    const char *actual = cmg_attribute(element, name);
    return actual && strcmp(actual, value) == 0;
}

const char *cmg_element_directory(const xmlNode *element) {
    return ((const cmg_xml_file *)element->_private)->directory;
}

void cmg_locate_element(const xmlNode *element, cmg_error *error) {
    const cmg_xml_file *file = element->_private;
    const char *name = cmg_attribute(element, "name");
    cmg_locate_error(error, "%s, line %ld, <%s%s%.80s%s>", file->place, xmlGetLineNo(element),
                     (const char *)element->name, name ? " name=\"" : "", name ? name : "",
                     name ? "\"" : "");
}

/* MuJoCo's parser takes "--" within a comment and a declaration anywhere, which XML forbids, and
 * the text is UTF-8 whatever it declares. Line ends stay, for the messages. */
static void blank_remarks(char *text) {
    while ((text = strchr(text, '<'))) {
        const char *closing = text[1] == '?' ? "?>" : strncmp(text, "<!--", 4) == 0 ? "-->" : NULL;
        char *end = closing ? strstr(text + 2, closing) : NULL;
        if (closing && !end)
            return;
        for (; end && text < end + strlen(closing); text++)
            *text = *text == '\n' ? '\n' : ' ';
        text += !end;
    }
}

#if LIBXML_VERSION >= 21200
typedef const xmlError xml_fault;
#else
typedef xmlError xml_fault;
#endif

/* The faults that follow the first are its echoes. */
static void keep_first_fault(void *context, xml_fault *fault) {
    cmg_error *first = ((xmlParserCtxt *)context)->_private;
    if (first->status != CMG_OK || fault->level != XML_ERR_FATAL || !fault->message)
        return;
    if (strstr(fault->message, "Excessive depth"))
        cmg_fail(first, "line %d: elements are nested deeper than the limit of %d; flatten them",
                 fault->line, MOST_DEPTH);
    else if (fault->code != XML_ERR_NO_MEMORY)
        cmg_fail(first, "line %d: broken XML: %.*s; mend it, or give a whole model with --scene",
                 fault->line, (int)strcspn(fault->message, "\n"), fault->message);
}

static bool parse(char *text, cmg_xml_file *file, cmg_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);
    blank_remarks(text);
    if (strstr(text, "<!ENTITY"))
        return cmg_fail(error, "%s declares XML entities, which MJCF lacks; write their text out",
                        file->place);
    xmlParserCtxt *parser = xmlNewParserCtxt();
    if (!parser)
        return cmg_fail_memory(error);
    cmg_error first = {.status = CMG_OK};
    parser->_private = &first;
    parser->sax->serror = keep_first_fault;
    file->tree = xmlCtxtReadMemory(parser, text, (int)strlen(text), NULL, "UTF-8",
                                   XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                                       XML_PARSE_BIG_LINES | XML_PARSE_NODICT | XML_PARSE_NOBLANKS);
    bool out_of_memory = parser->errNo == XML_ERR_NO_MEMORY;
    xmlFreeParserCtxt(parser);
    if (first.status != CMG_OK)
        return cmg_fail(error, "%s, %s", file->place, first.message);
    if (out_of_memory)
        return cmg_fail_memory(error);
    return xmlDocGetRootElement(file->tree) ||
           cmg_fail(error, "%s holds no XML; give a whole model", file->place);
}

/* Takes over `text`, `place` and `directory`. */
static cmg_xml_file *add_file(cmg_document *document, char *text, char *place, char *directory,
                              cmg_error *error) {
    cmg_xml_file *file = text && place && directory ? cmg_allocate(1, sizeof *file, error) : NULL;
    if (file) {
        *file = (cmg_xml_file){.place = place, .directory = directory, .next = document->files};
        document->files = file;
    } else {
        free(place);
        free(directory);
    }
    bool ok = file && parse(text, file, error);
    free(text);
    return ok ? file : NULL;
}

static bool check_new(const cmg_document *document, const char *path, cmg_error *error) {
    if (document->included.count == MOST_INCLUDES)
        return cmg_fail(error, "a model may include at most %d files; join some", MOST_INCLUDES);
    for (size_t i = 0; i < document->included.count; i++)
        if (cmg_same_file(document->included.items[i], path))
            return cmg_fail(error, "%s is included twice, which MuJoCo forbids; drop one", path);
    return true;
}

static cmg_xml_file *read_included(cmg_document *document, const xmlNode *include,
                                   cmg_error *error) {
    const char *stored = cmg_attribute(include, "file");
    cmg_found_file found = {0};
    bool ok = stored ? cmg_find_file(document->mjcf, "", stored, cmg_element_directory(include),
                                     &found, error)
                     : cmg_fail(error, "it names no file; give file=\"...\"");
    if (ok && !found.path)
        ok = cmg_fail(error, "%s is missing; put it there, or give its folder with --mesh-dir",
                      found.stored);
    ok = ok && check_new(document, found.path, error) &&
         cmg_strings_add(&document->included, error, "%s", found.path);
    cmg_xml_file *file = NULL;
    if (ok)
        file = add_file(document, cmg_read_text_file(found.path, CMG_MAX_SCENE_BYTES, error),
                        cmg_format(error, "%s", found.path), cmg_path_directory(found.path, error),
                        error);
    if (!file)
        cmg_locate_element(include, error);
    cmg_found_file_free(&found);
    return file;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool expand(cmg_document *document, xmlNode *parent, cmg_xml_file *file, int depth,
                   cmg_error *error) {
    parent->_private = file;
    if (depth > MOST_DEPTH)
        return cmg_fail_element(error, parent,
                                "elements are nested deeper than the limit of %d; flatten them",
                                MOST_DEPTH);
    for (xmlNode *child = xmlFirstElementChild(parent), *next; child; child = next) {
        next = xmlNextElementSibling(child);
        if (!expand(document, child, file, depth + 1, error))
            return false;
        if (!cmg_element_is(child, "include"))
            continue;
        cmg_xml_file *included = read_included(document, child, error);
        xmlNode *root = included ? xmlDocGetRootElement(included->tree) : NULL;
        if (!root || !expand(document, root, included, depth + 1, error))
            return false;
        for (xmlNode *item; (item = xmlFirstElementChild(root));)
            if (!xmlAddPrevSibling(child, item))
                return cmg_fail_memory(error);
        xmlUnlinkNode(child);
        xmlFreeNode(child);
    }
    return true;
}

bool cmg_document_read(const cmg_mjcf *mjcf, cmg_document *document, cmg_error *error) {
    *document = (cmg_document){.mjcf = mjcf};
    if (strlen(mjcf->text) > CMG_MAX_SCENE_BYTES)
        return cmg_fail(error, "%s is larger than the limit of %s bytes; move its meshes to files",
                        mjcf->place, cmg_count_text(CMG_MAX_SCENE_BYTES).text);
    cmg_xml_file *file = add_file(document, cmg_format(error, "%s", mjcf->text),
                                  cmg_format(error, "%s", mjcf->place),
                                  cmg_format(error, "%s", mjcf->directory), error);
    if (!file)
        return false;
    document->root = xmlDocGetRootElement(file->tree);
    if (!cmg_element_is(document->root, "mujoco"))
        return cmg_fail(error,
                        "%s starts with <%s>, and an MJCF model with <mujoco>; MuJoCo's "
                        "mj_saveLastXML turns URDF into MJCF",
                        mjcf->place, (const char *)document->root->name);
    return expand(document, document->root, file, 0, error);
}

void cmg_document_free(cmg_document *document) {
    for (cmg_xml_file *file = document->files, *next; file; file = next) {
        next = file->next;
        xmlFreeDoc(file->tree);
        free(file->place);
        free(file->directory);
        free(file);
    }
    cmg_strings_free(&document->included);
    *document = (cmg_document){0};
}
