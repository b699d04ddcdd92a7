#include <inttypes.h>
#include <string.h>

#include "io/verify/raw.h"
#include "pipeline/commands/verify/checks.h"

/* Whether `text` is the parts, which end with NULL, end to end. */
static bool is_made_of(const char *text, const char *const *parts) {
    for (; *parts; text += strlen(*parts++))
        if (strncmp(text, *parts, strlen(*parts)) != 0)
            return false;
    return *text == '\0';
}

static const char *body_of(const cmg_label_header *header, size_t pair, size_t side) {
    return header->body.items[header->pair_body[2 * pair + side]];
}

static bool check_names(const cmg_label_file *file, cmg_error *error) {
    const cmg_label_header *header = &file->header;
    for (size_t pair = 0; pair < header->pair.count; pair++) {
        const char *parts[] = {body_of(header, pair, 0), "-", body_of(header, pair, 1), NULL};
        if (!is_made_of(header->pair.items[pair], parts))
            return cmg_fail_damaged(file, error, "pair %zu disagrees with pair_body and body",
                                    pair);
    }
    for (size_t id = 0; id < header->template_name.count; id++) {
        size_t pair = (size_t)header->template_pair[id];
        char *const *features = header->template_feature.items + 2 * id;
        const char *a = body_of(header, pair, 0), *b = body_of(header, pair, 1);
        if (!is_made_of(header->template_name.items[id],
                        (const char *[]){a, ":", features[0], "-", b, ":", features[1], NULL}))
            return cmg_fail_damaged(
                file, error, "template %zu disagrees with template_pair and template_feature", id);
    }
    return true;
}

static bool check_contacts(const cmg_label_file *file, cmg_error *error) {
    const cmg_label_tables *tables = &file->tables;
    char *const *names = tables->contact_name.items;
    for (size_t i = 0; i < tables->contact_name.count; i++) {
        int32_t pair = tables->contact_pair[i], code = tables->contact_code[i];
        char name[CMG_CONTACT_NAME_BYTES];
        cmg_contact_name(body_of(&file->header, (size_t)pair, 0),
                         body_of(&file->header, (size_t)pair, 1), code, name);
        if (strcmp(name, names[i]) != 0 ||
            strcmp(cmg_contact_type(code), tables->contact_type.items[i]) != 0)
            return cmg_fail_damaged(file, error,
                                    "contact_name, contact_type, contact_pair and "
                                    "internal/contact_code disagree at index %zu",
                                    i);
        int32_t previous = i > 0 ? tables->contact_pair[i - 1] : -1;
        if (pair < previous || (pair == previous && strcmp(names[i - 1], names[i]) >= 0))
            return cmg_fail_damaged(file, error, "contact_name is out of order at index %zu", i);
    }
    return true;
}

static bool check_marks(const cmg_label_file *file, cmg_error *error) {
    int64_t block;
    return cmg_find_unmarked_block(file, &block, error) &&
           (block < 0 ||
            cmg_fail_damaged(file, error, "internal/block_done has a bad mark for block %" PRId64,
                             block));
}

bool cmg_verify_tables(const cmg_label_file *file, cmg_error *error) {
    return cmg_label_file_check_tables(file, error) && check_names(file, error) &&
           check_contacts(file, error) && check_marks(file, error);
}
