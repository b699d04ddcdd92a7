#include "io/scene/xml/xml.h"

#include <libxml/SAX2.h>
#include <libxml/parserInternals.h>
#include <pthread.h>
#include <stdlib.h>

#include "core/text.h"

/* libxml2's own tree takes three times as long to make, and episodes have a model each. */
typedef struct {
    cmg_document *document;
    const char *left_out;
    xmlParserCtxt *parser;
    cmg_error *error;
    bool failed;
    cmg_element **ends[CMG_MAX_XML_DEPTH + 1]; /* where the next element goes, at each open level */
    int level, passed_over;
    const char *text, *tag; /* the last start tag, or NULL once the tags cannot be followed */
    bool has_started;
} parsing;

/* An attribute's name, prefix, namespace, value and the value's end. */
typedef const char *const sax_attribute[5];

static const char *keep_text(char **room, const char *text, size_t length) {
    char *copy = memcpy(*room, text, length);
    copy[length] = '\0';
    *room += length + 1;
    return copy;
}

/* The element is one block, with its texts at the end. */
static cmg_element *make_element(parsing *parse, const char *prefix, const char *name, size_t count,
                                 const sax_attribute *attributes) {
    size_t head = sizeof(cmg_element) + (2 * count + 1) * sizeof(char *);
    size_t size = head + (prefix ? strlen(prefix) + 1 : 0) + strlen(name) + 1;
    for (size_t i = 0; i < count; i++)
        size += strlen(attributes[i][0]) + (size_t)(attributes[i][4] - attributes[i][3]) + 2;
    cmg_element *element = malloc(size);
    if (!element)
        return NULL;
    char *room = (char *)element + head;
    *element = (cmg_element){.name = room,
                             .file = parse->document->files,
                             .line = xmlSAX2GetLineNumber(parse->parser),
                             .offset = parse->tag ? (int)(parse->tag - parse->text) : -1,
                             .made_before = parse->document->last_made};
    parse->document->last_made = element;
    if (prefix)
        room = stpcpy(stpcpy(room, prefix), ":");
    keep_text(&room, name, strlen(name));
    const char **next = element->attributes;
    for (size_t i = 0; i < count; i++) {
        if (attributes[i][1])
            continue;
        *next++ = keep_text(&room, attributes[i][0], strlen(attributes[i][0]));
        *next++ = keep_text(&room, attributes[i][3], (size_t)(attributes[i][4] - attributes[i][3]));
    }
    *next = NULL;
    return element;
}

static bool open_element(parsing *parse, cmg_element *element) {
    if (!element)
        return cmg_fail_memory(parse->error);
    if (parse->level == CMG_MAX_XML_DEPTH)
        return cmg_fail_too_deep(parse->error, element);
    *parse->ends[parse->level] = element;
    parse->ends[parse->level++] = &element->next;
    parse->ends[parse->level] = &element->children;
    return true;
}

/* With the remarks gone, only a DOCTYPE or CDATA can hold a "<" that starts no tag. */
static const char *next_start_tag(const char *text) {
    while ((text = strchr(text, '<')) && text[1] == '/')
        text++;
    return text && text[1] != '!' ? text : NULL;
}

static void start_element(void *context, const xmlChar *name, const xmlChar *prefix,
                          const xmlChar *uri, int space_count, const xmlChar **spaces, int count,
                          int defaulted, const xmlChar **attributes) {
    (void)uri, (void)space_count, (void)spaces;
    parsing *parse = context;
    parse->tag = parse->tag ? next_start_tag(parse->tag + parse->has_started) : NULL;
    parse->has_started = true;
    if (parse->passed_over > 0 || (parse->level > 0 && parse->left_out &&
                                   cmg_is_one_of((const char *)name, parse->left_out))) {
        parse->passed_over++;
        return;
    }
    if (!open_element(parse, make_element(parse, (const char *)prefix, (const char *)name,
                                          (size_t)(count - defaulted),
                                          (const sax_attribute *)attributes))) {
        parse->failed = true;
        xmlStopParser(parse->parser);
    }
}

static void end_element(void *context, const xmlChar *name, const xmlChar *prefix,
                        const xmlChar *uri) {
    (void)name, (void)prefix, (void)uri;
    parsing *parse = context;
    if (parse->passed_over > 0)
        parse->passed_over--;
    else
        parse->level--;
}

#if LIBXML_VERSION >= 21200
typedef const xmlError xml_fault;
#else
typedef xmlError xml_fault;
#endif

/* The faults that follow the first are its echoes. */
static void keep_first_fault(void *context, xml_fault *fault) {
    parsing *parse = context;
    if (parse->failed || fault->level != XML_ERR_FATAL)
        return;
    parse->failed = true;
    if (fault->code == XML_ERR_NO_MEMORY || !fault->message)
        cmg_fail_memory(parse->error);
    else
        cmg_fail(parse->error, "%s, line %d: broken XML: %.*s; mend it, or copy it again",
                 parse->document->files->place, fault->line, (int)strcspn(fault->message, "\n"),
                 fault->message);
}

/* MuJoCo's parser takes "--" within a comment and a declaration anywhere, which XML forbids, and
 * the text is UTF-8 whatever it declares. Line ends stay, for the messages. False for an entity. */
static bool blank_remarks(char *text) {
    while ((text = strchr(text, '<'))) {
        if (text[1] == '!' && strncmp(text, "<!ENTITY", strlen("<!ENTITY")) == 0)
            return false;
        bool is_comment = text[1] == '!' && strncmp(text, "<!--", 4) == 0;
        const char *closing = text[1] == '?' ? "?>" : is_comment ? "-->" : NULL;
        char *end = closing ? strstr(text + 2, closing) : NULL;
        if (closing && !end)
            return true;
        for (; end && text < end + strlen(closing); text++)
            *text = *text == '\n' ? '\n' : ' ';
        text += !end;
    }
    return true;
}

static cmg_element *parse_text(cmg_document *document, const cmg_xml_text *xml, char *text,
                               cmg_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);
    if (!blank_remarks(text)) {
        cmg_fail(error, "%s declares XML entities, which are not read; write their text out",
                 xml->place);
        return NULL;
    }
    if (!strchr(text, '<')) {
        cmg_fail(error, "%s holds no XML; give a whole model", xml->place);
        return NULL;
    }
    cmg_element *root = NULL;
    parsing parse = {
        document,   xml->left_out,   xmlCreateMemoryParserCtxt(text, (int)strlen(text)),
        error,      .ends = {&root}, .text = text,
        .tag = text};
    if (parse.parser) {
        xmlCtxtUseOptions(parse.parser, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_HUGE);
        *parse.parser->sax = (xmlSAXHandler){.initialized = XML_SAX2_MAGIC,
                                             .startElementNs = start_element,
                                             .endElementNs = end_element,
                                             .serror = keep_first_fault};
        parse.parser->userData = &parse;
        xmlParseDocument(parse.parser);
        xmlFreeParserCtxt(parse.parser);
    }
    if (!parse.failed && !root)
        cmg_fail_memory(error);
    return parse.failed ? NULL : root;
}

cmg_element *cmg_document_add(cmg_document *document, const cmg_xml_text *xml, cmg_error *error) {
    cmg_xml_file *file = cmg_allocate(1, sizeof *file, error);
    if (!file)
        return NULL;
    *file = (cmg_xml_file){strdup(xml->place), strdup(xml->directory), document->files};
    document->files = file;
    char *text = strdup(xml->text);
    cmg_element *root = NULL;
    if (file->place && file->directory && text)
        root = parse_text(document, xml, text, error);
    else
        cmg_fail_memory(error);
    free(text);
    return root;
}

void cmg_document_free(cmg_document *document) {
    for (cmg_element *element = document->last_made, *next; element; element = next) {
        next = element->made_before;
        free(element);
    }
    for (cmg_xml_file *file = document->files, *next; file; file = next) {
        next = file->next;
        free(file->place);
        free(file->directory);
        free(file);
    }
    *document = (cmg_document){0};
}
