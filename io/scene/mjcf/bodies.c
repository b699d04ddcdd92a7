#include "io/scene/mjcf/bodies.h"

#include <stdio.h>
#include <stdlib.h>

#include "io/scene/assembly/tree_binding.h"
#include "io/scene/mjcf/height_field.h"
#include "io/scene/mjcf/joints.h"
#include "io/scene/mjcf/meshes.h"

typedef struct {
    int weld;      /* the nearest of itself and its ancestors that has a joint, or 0 */
    int mocap;     /* the mocap body that it is or hangs from, or 0 */
    bool unplaced; /* as in the outline */
} lineage;

typedef struct {
    const cmg_outline *outline;
    const cmg_compiled_model *model;
    cmg_tree *tree;
    cmg_scene *scene;
    lineage *lineages; /* for each of MuJoCo's bodies */
    int *shapes;       /* for each of its geoms: the scene's shape, or -1 */
    int32_t first_weld;
    cmg_error *error;
} builder;

/* NULL for a geom that MuJoCo made for a composite, or that only weighs. */
static const cmg_geom *outlined(const builder *build, const cmg_compiled_geom *geom) {
    return geom->slot ? &build->outline->geoms[geom->slot - 1] : NULL;
}

static bool collides(const builder *build, const cmg_compiled_geom *geom) {
    return geom->slot || geom->is_paired ||
           (build->outline->uses_masks && (geom->contype || geom->conaffinity));
}

static bool is_kept(const builder *build, int body, const cmg_compiled_geom *geom) {
    return geom->slot ? outlined(build, geom)->role != CMG_GEOM_SKIPPED
                      : collides(build, geom) && !build->lineages[body].unplaced;
}

static bool is_box(const builder *build, const cmg_compiled_geom *geom) {
    return geom->slot ? strcmp(outlined(build, geom)->type, "box") == 0 : geom->type == CMG_BOX;
}

static void set_sizes(cmg_shape *shape, const double size[3]) {
    if (shape->type == CMG_BOX || shape->type == CMG_ELLIPSOID)
        memcpy(shape->half_extents, size, sizeof shape->half_extents);
    else if (shape->type != CMG_PLANE)
        shape->radius = size[0];
    if (shape->type == CMG_CAPSULE || shape->type == CMG_CYLINDER)
        shape->half_length = size[1];
}

static bool add_shape(const builder *build, const cmg_compiled_geom *compiled, int index) {
    const cmg_geom *geom = outlined(build, compiled);
    cmg_shape shape = cmg_default_shape(compiled->type);
    shape.offset = geom ? cmg_with_own_numbers(compiled->pose, &geom->own) : compiled->pose;
    char numbered[32];
    shape.name = build->model->names + compiled->name;
    if (!*shape.name) {
        snprintf(numbered, sizeof numbered, "shape%d", index);
        shape.name = numbered;
    }
    shape.contype = build->outline->uses_masks ? compiled->contype : 0;
    shape.conaffinity = build->outline->uses_masks ? compiled->conaffinity : 0;
    build->shapes[compiled - build->model->geoms] = build->scene->shape_count;
    if (geom && geom->role == CMG_GEOM_HULL)
        return cmg_add_model_mesh(build->scene, &shape, geom->asset, build->error);
    if (geom && geom->role == CMG_GEOM_HEIGHTS)
        return cmg_add_height_field(build->scene, &shape, geom->asset, build->error);
    set_sizes(&shape, geom && geom->own.has_size ? geom->own.size : compiled->size);
    if (cmg_scene_add_shape(build->scene, &shape, build->error))
        return true;
    if (!geom)
        return cmg_fail_at(build->error, "%s", build->outline->entry->place);
    cmg_locate_element(geom->element, build->error);
    return false;
}

static bool has_contacts(const cmg_outline *outline) {
    return outline->has_contacts && outline->has_constraints;
}

/* Bodies that no joint moves share the world's weld, mocap bodies too: MuJoCo collides none of them
 * with another. Where it collides nothing at all, every body does. */
static void set_welds(const builder *build, int id, cmg_body *body) {
    int weld = has_contacts(build->outline) ? build->lineages[id].weld : 0;
    int parent_weld = build->lineages[build->model->bodies[weld].parent].weld;
    body->weld = build->first_weld + weld;
    if (parent_weld > 0 && build->outline->filters_parents)
        body->parent_weld = build->first_weld + parent_weld;
}

/* Features and the numbers of unnamed shapes come from all collision geoms, skipped or not, so that
 * a missing mesh renames nothing. */
static bool add_body(const builder *build, int id) {
    const cmg_compiled_body *compiled = &build->model->bodies[id];
    if (compiled->geom_count == 0)
        return true;
    const cmg_compiled_geom *geoms = &build->model->geoms[compiled->first_geom];
    int colliding = 0, boxes = 0, kept = 0;
    for (int i = 0; i < compiled->geom_count; i++) {
        colliding += collides(build, &geoms[i]);
        boxes += collides(build, &geoms[i]) && is_box(build, &geoms[i]);
        kept += is_kept(build, id, &geoms[i]);
    }
    if (kept == 0)
        return true;
    cmg_body body = cmg_default_body(build->tree->links[id].name);
    body.features = colliding == 1 && boxes == 1 ? CMG_FEATURES_AUTO : CMG_FEATURES_BOUNDARY;
    body.fixed = !cmg_link_moves(build->tree, id);
    if (body.fixed)
        body.pose = cmg_link_rest_pose(build->tree, id);
    set_welds(build, id, &body);
    build->tree->links[id].body = build->scene->body_count;
    if (!cmg_scene_add_body(build->scene, &body, build->error))
        return cmg_fail_at(build->error, "%s", build->outline->entry->place);
    for (int i = 0, index = 0; i < compiled->geom_count; index += collides(build, &geoms[i]), i++)
        if (is_kept(build, id, &geoms[i]) && !add_shape(build, &geoms[i], index))
            return false;
    return true;
}

static void trace_lineages(const builder *build) {
    for (int id = 1; id < build->model->count.bodies; id++) {
        const cmg_compiled_body *body = &build->model->bodies[id];
        lineage own = build->lineages[body->parent];
        own.weld = body->joint_count > 0 ? id : own.weld;
        own.mocap = body->mocap >= 0 ? id : own.mocap;
        own.unplaced |= body->slot && build->outline->bodies[body->slot - 1].unplaced;
        build->lineages[id] = own;
    }
}

static bool exclude(const builder *build, int a, int b) {
    const cmg_link *links = build->tree->links;
    return a == b || links[a].body < 0 || links[b].body < 0 ||
           cmg_scene_exclude(build->scene, links[a].body, links[b].body, build->error);
}

/* As in MuJoCo 3.12, a mocap body is a parent like any other, though the world is not. */
static bool exclude_from_mocap_parent(const builder *build, int id) {
    const lineage *own = &build->lineages[id];
    if (!own->mocap || !own->weld || build->lineages[build->model->bodies[own->weld].parent].weld)
        return true;
    for (int other = own->mocap;
         other < build->model->count.bodies && build->lineages[other].mocap == own->mocap; other++)
        if (!build->lineages[other].weld && !exclude(build, other, id))
            return false;
    return true;
}

static bool add_contact_rules(const builder *build) {
    const cmg_compiled_model *model = build->model;
    bool ok = true;
    for (int i = 0; ok && i < model->count.exclusions; i++)
        ok = exclude(build, model->exclusions[i].a, model->exclusions[i].b);
    for (int id = 0; ok && build->outline->filters_parents && id < model->count.bodies; id++)
        ok = exclude_from_mocap_parent(build, id);
    for (int i = 0; ok && has_contacts(build->outline) && i < model->count.pairs; i++) {
        int a = build->shapes[model->pairs[i].a], b = build->shapes[model->pairs[i].b];
        ok = a < 0 || b < 0 || cmg_scene_join_shapes(build->scene, a, b, build->error);
    }
    return ok;
}

bool cmg_add_model_bodies(const cmg_outline *outline, const cmg_compiled_model *model,
                          cmg_tree *tree, cmg_error *error) {
    cmg_scene *scene = outline->assembly->loaded->scene;
    builder build = {outline,
                     model,
                     tree,
                     scene,
                     cmg_allocate((size_t)model->count.bodies, sizeof(lineage), error),
                     cmg_allocate((size_t)model->count.geoms, sizeof(int), error),
                     cmg_first_free_weld(scene),
                     error};
    bool ok = build.lineages && build.shapes;
    if (ok) {
        memset(build.shapes, -1, (size_t)model->count.geoms * sizeof(int));
        trace_lineages(&build);
    }
    for (int id = 0; ok && id < model->count.bodies; id++)
        ok = add_body(&build, id);
    ok = ok && add_contact_rules(&build);
    free(build.lineages);
    free(build.shapes);
    return ok;
}
