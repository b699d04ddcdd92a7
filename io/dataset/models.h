/* Compiled models with their catalogs, in a bounded cache that threads share. */
#ifndef CMG_IO_MODELS_H
#define CMG_IO_MODELS_H

#include "io/dataset/model_text.h"
#include "io/dataset/state.h"

typedef struct {
    cmg_model *model;
    cmg_catalog *catalog;
} cmg_compiled;

cmg_models *cmg_models_new(cmg_error *error);
void cmg_models_free(cmg_models *models);

/* An episode's model, compiled if need be and checked against the dataset's catalog. It stays until
 * it is released. The caller must not hold the HDF5 lock. */
const cmg_compiled *cmg_models_acquire(const cmg_dataset *dataset, int64_t episode,
                                       cmg_error *error);
void cmg_models_release(cmg_models *models, const cmg_compiled *compiled);

/* Reads an episode's own model again. The caller frees `model`, on failure too. */
bool cmg_episode_model_text(const cmg_dataset *dataset, int64_t episode, cmg_model_text *model,
                            cmg_error *error);

/* Where qpos starts in the episode's rows, or -1 if their width does not fit the model. */
int cmg_episode_qpos_column(const cmg_dataset *dataset, int64_t episode, const cmg_model *model,
                            cmg_error *error);

#endif
