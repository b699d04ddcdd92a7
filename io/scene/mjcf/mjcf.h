/* MJCF models, through MuJoCo's library. In a build without it, adding one says what is missing. */
#ifndef CMG_IO_MJCF_H
#define CMG_IO_MJCF_H

#include "io/scene/assembly/assembly.h"

/* MuJoCo's version, or NULL in a build without it. */
const char *cmg_mujoco_version(void);

/* Whether a scene's text is XML rather than JSON. */
bool cmg_is_mjcf(const char *text);

/* Adds the model's bodies, the rule for their pairs and the binding of its joint tree. */
bool cmg_mjcf_add(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_error *error);
/* The same for a request whose text is the model. */
bool cmg_mjcf_add_whole(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_error *error);
/* Frees a request's last model, if there is one. */
void cmg_forget_model(cmg_read_model **model);

#endif
