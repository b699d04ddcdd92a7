#include "io/versions.h"

#include <hdf5.h>
#include <jansson.h>

#include "io/scene/mjcf/mjcf.h"

void cmg_print_io_versions(FILE *stream) {
    unsigned major = 0, minor = 0, release = 0;
    H5get_libversion(&major, &minor, &release);
    const char *mujoco = cmg_mujoco_version();
    fprintf(stream, "HDF5 %u.%u.%u\nJansson %s\nMuJoCo %s\n", major, minor, release,
            JANSSON_VERSION, mujoco ? mujoco : "is not in this build");
}
