#include "io/dataset/order.h"

#include "io/dataset/virtual.h"

enum { QUATERNION_VALUES = 4 };

static void ask_holder(const cmg_array *array, cmg_order_choice *choice) {
    hid_t file = H5Iget_file_id(array->id);
    cmg_path_text path = cmg_resolve_soft_links(file, cmg_object_path(array->id).text);
    cmg_layout layout = cmg_layout_at(file, path.text);
    cmg_h5_close(file);
    if (layout.kind != CMG_LAYOUT_PLAIN)
        *choice = cmg_layout_order(&layout, path.text);
}

typedef struct {
    cmg_order_choice usual, agreed; /* `agreed` is unset until a source has its say */
} poll;

static bool ask_sources(const cmg_array *array, cmg_order_choice *choice, cmg_error *error);

/* Whoever mapped fewer columns than a quaternion has may have put them in another order. */
static bool ask_source(void *context, const cmg_array *source, int64_t columns, cmg_error *error) {
    poll *votes = context;
    if (columns < QUATERNION_VALUES)
        return true;
    cmg_order_choice own = votes->usual;
    ask_holder(source, &own);
    if (!ask_sources(source, &own, error))
        return false;
    if (votes->agreed.order == CMG_ORDER_UNSET)
        votes->agreed = own;
    return own.order == votes->agreed.order ||
           cmg_fail(
               error,
               "is virtual, and its sources differ in their quaternions: the first is %s, but "
               "%s is %s; give the sources themselves as inputs, or --quaternion if they agree",
               votes->agreed.reason, cmg_object_file(source->id).text, own.reason);
}

/* The proof has limited how deep virtual datasets nest. */
static bool ask_sources(const cmg_array *array, cmg_order_choice *choice, cmg_error *error) {
    poll votes = {.usual = *choice, .agreed.order = CMG_ORDER_UNSET};
    if (!cmg_visit_sources(array, ask_source, &votes, error))
        return false;
    if (votes.agreed.order != CMG_ORDER_UNSET)
        *choice = votes.agreed;
    return true;
}

bool cmg_recorded_order(const cmg_array *array, const cmg_layout *layout, const char *path,
                        bool is_linked, cmg_order_choice *choice, cmg_error *error) {
    *choice = cmg_layout_order(layout, path);
    if (is_linked)
        ask_holder(array, choice);
    return array->offset >= 0 || ask_sources(array, choice, error) || cmg_fail_array(array, error);
}
