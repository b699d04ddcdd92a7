#include "io/scene/mjcf/joints.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/scene/assembly/tree_binding.h"

cmg_pose cmg_with_own_numbers(cmg_pose pose, const cmg_own_numbers *own) {
    if (own->has_position)
        memcpy(pose.position, own->pose.position, sizeof pose.position);
    if (own->has_quaternion)
        memcpy(pose.quaternion, own->pose.quaternion, sizeof pose.quaternion);
    return pose;
}

/* A muscle's tendon, say, pulls at one of its sites. */
static bool is_pulled(const cmg_outline *outline, const cmg_element *body) {
    if (!body || outline->driven_sites.count == 0)
        return false;
    CMG_EACH_CHILD(site, body) {
        if (cmg_element_is(site, "site") &&
            cmg_mjcf_names_hold(&outline->driven_sites, cmg_attribute(site, "name")))
            return true;
    }
    return false;
}

static bool add_joints(const cmg_outline *outline, const cmg_compiled_model *model,
                       const cmg_compiled_body *body, cmg_tree *tree, cmg_error *error) {
    bool pulled = body->slot && is_pulled(outline, outline->bodies[body->slot - 1].element);
    for (int i = body->first_joint; i < body->first_joint + body->joint_count; i++) {
        cmg_joint joint = model->joints[i].joint;
        const char *name = model->names + model->joints[i].name;
        joint.name = *name ? name : NULL;
        joint.actuated = (pulled && joint.type != CMG_JOINT_FREE) ||
                         cmg_mjcf_names_hold(&outline->driven_joints, name);
        if (joint.type == CMG_JOINT_HINGE && outline->in_degrees) {
            joint.lower *= M_PI / 180;
            joint.upper *= M_PI / 180;
        }
        if (!cmg_tree_add_joint(tree, &joint, error))
            return false;
    }
    return true;
}

static bool add_link(const cmg_outline *outline, const cmg_compiled_model *model, int id,
                     cmg_tree *tree, cmg_error *error) {
    const cmg_compiled_body *body = &model->bodies[id];
    const char *prefix = outline->entry->prefix ? outline->entry->prefix : "";
    const char *own = model->names + body->name;
    char *name =
        *own ? cmg_format(error, "%s%s", prefix, own) : cmg_format(error, "%sbody%d", prefix, id);
    cmg_link link = cmg_default_link(name);
    /* Only a base makes one tree of all that hangs from the world. */
    if (body->parent > 0 || (id > 0 && outline->entry->base))
        link.parent = body->parent;
    link.offset = body->slot
                      ? cmg_with_own_numbers(body->pose, &outline->bodies[body->slot - 1].own)
                      : body->pose;
    bool ok = name && cmg_tree_add_link(tree, &link, error) &&
              add_joints(outline, model, body, tree, error);
    free(name);
    return ok || cmg_fail_at(error, "%s", outline->entry->place);
}

/* The bodies within a body follow it, and have no parent before it. */
static bool carries_geoms(const cmg_compiled_model *model, int top) {
    for (int id = top; id < model->count.bodies && (id == top || model->bodies[id].parent >= top);
         id++)
        if (model->bodies[id].geom_count > 0)
            return true;
    return false;
}

/* The entry's placements, and mocap_pos and mocap_quat for the other mocap bodies that matter. */
static cmg_placement *list_placements(const cmg_outline *outline, const cmg_compiled_model *model,
                                      const cmg_tree *tree, int *count, cmg_error *error) {
    const cmg_model_entry *entry = outline->entry;
    cmg_placement *placements =
        cmg_allocate((size_t)entry->placement_count + (size_t)model->count.mocap_bodies,
                     sizeof *placements, error);
    for (*count = 0; placements && *count < entry->placement_count; (*count)++)
        placements[*count] = entry->placements[*count];
    if (!placements || !outline->assembly->request->has_mocap)
        return placements;
    for (int id = 0; id < model->count.bodies; id++) {
        const char *name = tree->links[id].name + (entry->prefix ? strlen(entry->prefix) : 0);
        if (model->bodies[id].mocap < 0 || cmg_placement_of(entry, name) ||
            !carries_geoms(model, id))
            continue;
        placements[(*count)++] = (cmg_placement){.body = name,
                                                 .source = {.form = CMG_SOURCE_SPLIT,
                                                            .dataset = (char *)"mocap_pos",
                                                            .orientation = (char *)"mocap_quat",
                                                            .order = CMG_ORDER_WXYZ,
                                                            .pose_count = model->count.mocap_bodies,
                                                            .pose_index = model->bodies[id].mocap}};
    }
    return placements;
}

cmg_tree *cmg_bind_model_tree(const cmg_outline *outline, const cmg_compiled_model *model,
                              cmg_error *error) {
    cmg_tree tree = {0};
    bool ok = true;
    for (int id = 0; ok && id < model->count.bodies; id++)
        ok = add_link(outline, model, id, &tree, error);
    cmg_model_entry entry = *outline->entry;
    cmg_placement *placements =
        ok ? list_placements(outline, model, &tree, &entry.placement_count, error) : NULL;
    entry.placements = placements;
    cmg_binding *binding =
        placements ? cmg_bind_tree(outline->assembly, &entry, &tree, error) : NULL;
    free(placements);
    cmg_tree_free(&tree);
    if (!binding)
        return NULL;
    binding->velocity_count = model->count.velocities;
    binding->activation_count = outline->activation_count;
    return binding->tree;
}
