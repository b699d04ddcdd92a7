#include "io/scene/urdf/values.h"

#include <math.h>

#include "core/pose.h"

#define XACRO_REMEDY "expand the file first, as with: xacro robot.urdf.xacro > robot.urdf"

bool cmg_urdf_check_expanded(const cmg_document *document, cmg_error *error) {
    const cmg_element *first = NULL;
    for (const cmg_element *at = document->last_made; at; at = at->made_before)
        if (strncmp(at->name, "xacro:", strlen("xacro:")) == 0)
            first = at;
    return !first || cmg_fail_element(error, first, "this is xacro, not URDF; " XACRO_REMEDY);
}

static bool check_literal(const cmg_element *element, const char *name, const char *text,
                          cmg_error *error) {
    return (!strstr(text, "${") && !strstr(text, "$(")) ||
           cmg_fail_element(error, element, "%s=\"%.80s\" is xacro, not URDF; " XACRO_REMEDY, name,
                            text);
}

bool cmg_urdf_text(const cmg_element *element, const char *name, const char **text,
                   cmg_error *error) {
    *text = cmg_attribute(element, name);
    if (!*text || !**text)
        return cmg_fail_element(error, element, "it has no %s; give %s=\"...\"", name, name);
    return check_literal(element, name, *text, error);
}

bool cmg_urdf_numbers(const cmg_element *element, const char *name, int count, double *values,
                      cmg_error *error) {
    const char *text = element ? cmg_attribute(element, name) : NULL;
    return !text || (check_literal(element, name, text, error) &&
                     cmg_read_vector(element, name, text, values, count, error));
}

/* Roll about x, then pitch about y, then yaw about z, all fixed axes. In long double, since the C
 * library's sine of a double depends on the processor. */
static void turn_by_angles(const double rpy[3], cmg_pose *pose) {
    for (int axis = 2; axis >= 0; axis--) {
        cmg_pose turn = {.quaternion = {(double)cosl(rpy[axis] / 2)}};
        turn.quaternion[1 + axis] = (double)sinl(rpy[axis] / 2);
        *pose = cmg_compose_poses(pose, &turn);
    }
}

bool cmg_urdf_origin(const cmg_element *parent, cmg_pose *pose, cmg_error *error) {
    const cmg_element *origin = cmg_child(parent, "origin");
    *pose = CMG_IDENTITY_POSE;
    if (!origin)
        return true;
    double rpy[3] = {0}, q[4] = {0, 0, 0, 1};
    if (!cmg_check_attributes_among(origin, "xyz rpy quat_xyzw", error) ||
        !cmg_urdf_numbers(origin, "xyz", 3, pose->position, error) ||
        !cmg_urdf_numbers(origin, "rpy", 3, rpy, error) ||
        !cmg_urdf_numbers(origin, "quat_xyzw", 4, q, error))
        return false;
    if (cmg_attribute(origin, "rpy") && cmg_attribute(origin, "quat_xyzw"))
        return cmg_fail_element(error, origin, "it has both rpy and quat_xyzw; keep one");
    memcpy(pose->quaternion, (double[]){q[3], q[0], q[1], q[2]}, sizeof q);
    if (cmg_pose_fault(pose))
        return cmg_fail_element(error, origin, "%s; mend it", cmg_pose_fault(pose));
    turn_by_angles(rpy, pose);
    return true;
}
