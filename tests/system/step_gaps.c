#include <cmg.h>
#include <stdio.h>

int main(void) {
    cmg_error error;
    cmg_options options = cmg_default_options();
    cmg_scene *scene = cmg_scene_step(&error);
    cmg_catalog *catalog = scene ? cmg_catalog_new(scene, &options, &error) : NULL;
    cmg_scratch *scratch = catalog ? cmg_scratch_new(catalog, &error) : NULL;
    if (!scratch)
        return fputs(error.message, stderr), 1;
    float gap[24], disk_and_box[] = {-0.2f, 0, 0.05f, 1, 0, 0, 0, -0.1f, 0, 0.0625f, 1, 0, 0, 0};
    cmg_label_rows(catalog, &(cmg_poses){disk_and_box, CMG_FLOAT32, 14, NULL}, 1, scratch,
                   &(cmg_labels){.gap = gap});
    for (int id = 0; id < cmg_template_count(catalog); id++)
        printf("%s %.9g\n", cmg_template_name(catalog, id), gap[id]);
}
