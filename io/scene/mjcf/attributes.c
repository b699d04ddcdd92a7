#include "io/scene/mjcf/attributes.h"

#include <math.h>

#define POSE "pos quat " CMG_TURNS

/* Those of MuJoCo 2.2 to 3.12, the commonest first. */
static const struct {
    const char *element, *attributes;
} KNOWN[] = {
    {"geom",
     "name size type group " POSE " rgba class mesh material contype conaffinity solref "
     "solimp density friction mass condim margin gap priority solmix fromto fitscale hfield "
     "shellinertia fluidshape fluidcoef adhesion surfacevel user"},
    {"body", "name " POSE " childclass mocap gravcomp simple sleep user"},
    {"joint", "name pos axis type range limited damping class ref armature frictionloss stiffness "
              "springref springdamper margin group kind solreflimit solimplimit solreffriction "
              "solimpfriction solreffix solimpfix actuatorfrcrange actuatorfrclimited "
              "actuatorforcerange actuatorforcelimited actuatorgravcomp user"},
    {"freejoint", "name group align"},
    {"frame", "name childclass class " POSE},
    {"replicate", "count offset euler sep childclass"},
    {"mesh", "name file scale class content_type refpos refquat vertex face normal texcoord "
             "smoothnormal maxhullvert inertia builtin params material"},
    {"hfield", "name file content_type nrow ncol size elevation"},
    {"composite", "prefix type count spacing offset curve initial quat size vertex flatinertia "
                  "solrefsmooth solimpsmooth"},
    {"compiler",
     "angle meshdir texturedir assetdir autolimits eulerseq coordinate strippath fitaabb "
     "alignfree inertiafromgeom inertiagrouprange exactmeshinertia boundmass "
     "boundinertia settotalmass balanceinertia saveinertial convexhull discardvisual "
     "fusestatic usethread conflict"},
};

bool cmg_check_attributes(const cmg_element *element, cmg_error *error) {
    for (size_t i = 0; i < sizeof KNOWN / sizeof *KNOWN; i++)
        if (cmg_element_is(element, KNOWN[i].element))
            return cmg_check_attributes_among(element, KNOWN[i].attributes, error);
    return true;
}

bool cmg_make_unit(double quaternion[4]) {
    double *q = quaternion, norm = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    if (!(norm > 1e-6 && isfinite(norm)))
        return false;
    for (int i = 0; i < 4; i++)
        q[i] /= norm;
    return true;
}
