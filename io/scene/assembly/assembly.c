#include "io/scene/assembly/assembly.h"

#include <stdlib.h>

bool cmg_source_copy(const cmg_source *source, cmg_source *copy, cmg_error *error) {
    *copy = *source;
    copy->dataset = source->dataset ? cmg_format(error, "%s", source->dataset) : NULL;
    copy->orientation = source->orientation ? cmg_format(error, "%s", source->orientation) : NULL;
    return (copy->dataset || !source->dataset) && (copy->orientation || !source->orientation);
}

void cmg_source_free(cmg_source *source) {
    free(source->dataset);
    free(source->orientation);
    *source = (cmg_source){0};
}

void cmg_binding_free(cmg_binding *binding) {
    cmg_source_free(&binding->source);
    if (binding->tree)
        cmg_tree_free(binding->tree);
    free(binding->tree);
    free(binding->dataset);
    for (int i = 0; i < binding->placed_count; i++)
        cmg_source_free(&binding->placed[i]);
    free(binding->placed);
    free(binding->model);
    *binding = (cmg_binding){0};
}

bool cmg_add_binding(cmg_assembly *assembly, cmg_binding *binding, cmg_error *error) {
    cmg_loaded_scene *loaded = assembly->loaded;
    if (!cmg_reserve(&loaded->bindings, &loaded->binding_capacity,
                     (size_t)loaded->binding_count + 1, sizeof *binding, error)) {
        cmg_binding_free(binding);
        return false;
    }
    loaded->bindings[loaded->binding_count++] = *binding;
    *binding = (cmg_binding){0};
    return true;
}
