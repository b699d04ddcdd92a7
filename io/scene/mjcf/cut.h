/* A model, cut down to what places its bodies and collision geoms. */
#ifndef CMG_IO_MJCF_CUT_H
#define CMG_IO_MJCF_CUT_H

#include "io/scene/mjcf/writer.h"

/* The first user value of a body or geom is its element's slot. The outline's own numbers are left
 * out, and a box stands in for each geom that is no primitive. */
void cmg_xml_cut_model(cmg_xml_writer *writer, const cmg_outline *outline);

#endif
