/* Where the active Python environment keeps its packages. */
#ifndef CMG_IO_SCENE_PYTHON_FOLDERS_H
#define CMG_IO_SCENE_PYTHON_FOLDERS_H

#include "core/text.h"

/* Its site-packages, then the checkouts that were installed with pip install -e. It looks once. */
const cmg_strings *cmg_python_folders(void);

#endif
