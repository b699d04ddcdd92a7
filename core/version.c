#include "core/cmg.h"

const char *cmg_version(void) {
    return CMG_VERSION;
}
