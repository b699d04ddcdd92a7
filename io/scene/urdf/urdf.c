#include "io/scene/urdf/urdf.h"

#include <ctype.h>
#include <stdlib.h>

#include "io/files.h"
#include "io/scene/assembly/tree_binding.h"
#include "io/scene/urdf/collisions.h"
#include "io/scene/urdf/joints.h"
#include "io/text_file.h"

/* Past declarations and comments. */
bool cmg_is_urdf(const char *text) {
    text += strspn(text, " \t\r\n");
    while (text && text[0] == '<' && (text[1] == '?' || text[1] == '!')) {
        text = strncmp(text, "<!--", 4) == 0 ? strstr(text + 4, "-->") : text + 1;
        text = text ? strchr(text, '<') : NULL;
    }
    return text && strncmp(text, "<robot", 6) == 0 && !isalnum((unsigned char)text[6]);
}

typedef struct {
    cmg_assembly *assembly;
    const cmg_model_entry *entry;
    cmg_document document;
    cmg_urdf_links links;
} reader;

static const cmg_element *parse(reader *urdf, const char *text, const char *place,
                                cmg_error *error) {
    cmg_digest_add_text(&urdf->assembly->survey->outline, text);
    cmg_xml_text xml = {text, place, urdf->entry->directory, "visual inertial gazebo transmission"};
    const cmg_element *root = cmg_document_add(&urdf->document, &xml, error);
    return root && cmg_urdf_check_expanded(&urdf->document, error) ? root : NULL;
}

/* A link that neither a joint nor the rows move against its parent has its parent's weld. */
static cmg_body body_of(const cmg_tree *tree, int index, const cmg_body *earlier,
                        int32_t first_weld) {
    const cmg_link *link = &tree->links[index];
    bool moves_itself = link->joint_count > 0 || link->place_column >= 0;
    cmg_body body = cmg_default_body(link->name);
    const cmg_body *parent = link->parent < 0 ? NULL : &earlier[link->parent];
    body.fixed = !moves_itself && (!parent || parent->fixed);
    if (body.fixed)
        body.pose = cmg_link_rest_pose(tree, index);
    body.weld = moves_itself || !parent ? first_weld + index : parent->weld;
    if (parent)
        body.parent_weld = moves_itself ? parent->weld : parent->parent_weld;
    return body;
}

static bool add_bodies(reader *urdf, cmg_tree *tree, cmg_error *error) {
    const cmg_scene *scene = urdf->assembly->loaded->scene;
    int32_t first_weld = cmg_first_free_weld(scene);
    cmg_body *bodies = cmg_allocate((size_t)tree->link_count, sizeof *bodies, error);
    bool ok = bodies != NULL;
    for (int i = 0; ok && i < tree->link_count; i++) {
        int next = scene->body_count;
        bodies[i] = body_of(tree, i, bodies, first_weld);
        ok = cmg_urdf_add_body(urdf->assembly, urdf->links.ordered[CMG_DEPTH_FIRST][i]->element,
                               bodies[i], error);
        tree->links[i].body = scene->body_count > next ? next : -1;
    }
    free(bodies);
    return ok;
}

/* An SRDF often serves several variants of a robot, so it may name links that this one lacks. */
static bool disable_pair(reader *urdf, const cmg_tree *tree, const cmg_element *element,
                         cmg_error *error) {
    int bodies[2];
    for (int side = 0; side < 2; side++) {
        const char *name;
        if (!cmg_urdf_text(element, side ? "link2" : "link1", &name, error))
            return false;
        const cmg_urdf_link *link = cmg_urdf_find_link(&urdf->links, name);
        bodies[side] = link ? tree->links[link->index].body : -1;
    }
    return bodies[0] < 0 || bodies[1] < 0 || bodies[0] == bodies[1] ||
           cmg_scene_exclude(urdf->assembly->loaded->scene, bodies[0], bodies[1], error);
}

static bool read_srdf(reader *urdf, const cmg_tree *tree, const char *path, cmg_error *error) {
    char *text = cmg_read_text_file(path, CMG_MAX_SCENE_BYTES, error);
    const cmg_element *root = text ? parse(urdf, text, path, error) : NULL;
    free(text);
    if (!root || !cmg_survey_add_file(urdf->assembly->survey, path, error))
        return false;
    bool ok = true;
    CMG_EACH_CHILD(child, root) {
        if (cmg_element_is(child, "disable_collisions"))
            ok = ok && disable_pair(urdf, tree, child, error);
    }
    return ok;
}

static bool apply_srdf(reader *urdf, const cmg_tree *tree, cmg_error *error) {
    const char *model = urdf->entry->path, *dot = model ? strrchr(model, '.') : NULL;
    if (!dot || strchr(dot, '/'))
        return true;
    char *path = cmg_format(error, "%.*s.srdf", (int)(dot - model), model);
    bool ok = path && (!cmg_path_exists(path) || read_srdf(urdf, tree, path, error));
    free(path);
    return ok;
}

static bool make_tree(const reader *urdf, cmg_joint_order order, cmg_tree *tree, cmg_error *error) {
    const cmg_model_entry *entry = urdf->entry;
    if (!cmg_urdf_make_tree(&urdf->links, entry->prefix ? entry->prefix : "", tree, error))
        return false;
    return entry->joint_names || cmg_urdf_order_joints(&urdf->links, order, tree, error) ||
           cmg_fail_at(error, "%s", entry->place);
}

bool cmg_urdf_add(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_joint_order order,
                  cmg_error *error) {
    assembly->survey->has_model = true;
    cmg_model_entry whole = *entry;
    reader urdf = {.assembly = assembly, .entry = &whole};
    cmg_tree tree = {0};
    const cmg_element *root = parse(&urdf, entry->text, entry->place, error);
    bool ok = root && cmg_urdf_links_read(root, &urdf.links, error) &&
              make_tree(&urdf, order, &tree, error);
    if (!whole.dataset && tree.joint_count > 0)
        whole.dataset = "qpos";
    cmg_binding *binding = ok ? cmg_bind_tree(assembly, &whole, &tree, error) : NULL;
    ok = binding && add_bodies(&urdf, binding->tree, error) &&
         apply_srdf(&urdf, binding->tree, error);
    cmg_tree_free(&tree);
    cmg_urdf_links_free(&urdf.links);
    cmg_document_free(&urdf.document);
    return ok;
}
