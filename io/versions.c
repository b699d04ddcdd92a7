#include "io/versions.h"

#include <gnu/libc-version.h>
#include <hdf5.h>
#include <jansson.h>
#include <libxml/xmlversion.h>
#include <zip.h>

#include "io/scene/assembly/mesh_hull.h"
#include "io/scene/mesh/mesh_file.h"
#include "io/scene/mjcf/mjcf.h"

void cmg_print_io_versions(FILE *stream) {
    unsigned major = 0, minor = 0, release = 0;
    H5get_libversion(&major, &minor, &release);
    const char *mujoco = cmg_mujoco_version();
    fprintf(stream,
            "HDF5 %u.%u.%u\nJansson %s\nlibxml2 %s\nlibzip %s\nAssimp %s\nQhull %s\nMuJoCo %s\n",
            major, minor, release, JANSSON_VERSION, LIBXML_DOTTED_VERSION, zip_libzip_version(),
            cmg_assimp_version(), cmg_qhull_version(), mujoco ? mujoco : "is not in this build");
}

/* Written by the build; see io/identity. */
extern const char CMG_SOURCE_DIGEST[];

cmg_digest cmg_build_identity(void) {
    cmg_digest digest = {0};
    cmg_digest_add_text(&digest, CMG_SOURCE_DIGEST);
    cmg_digest_add_text(&digest, cmg_mujoco_version());
    cmg_digest_add_text(&digest, cmg_assimp_version());
    cmg_digest_add_text(&digest, cmg_qhull_version());
    /* Compiling a model takes sines and cosines from the C library. */
    cmg_digest_add_text(&digest, gnu_get_libc_version());
    return digest;
}
