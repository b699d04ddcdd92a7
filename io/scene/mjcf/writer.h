/* The XML that MuJoCo is given, written from the elements of the user's model. */
#ifndef CMG_IO_MJCF_WRITER_H
#define CMG_IO_MJCF_WRITER_H

#include "io/scene/mjcf/outline.h"

/* It starts zeroed but for `error` and `place`. After a failure, writing does nothing and compiling
 * fails, so only the result of compiling needs a check. */
typedef struct {
    cmg_error *error;
    const char *place; /* for a fault that MuJoCo gives no line for */
    bool failed;
    cmg_bytes text;
    const cmg_element **origins; /* the user's element behind each line, or NULL */
    size_t line_count, line_capacity;
    cmg_strings file_names, file_paths; /* of the meshes: in the text, and on disk */
} cmg_xml_writer;

void cmg_xml_writer_free(cmg_xml_writer *writer);

/* A whole line of markup. */
void cmg_xml_line(cmg_xml_writer *writer, const char *markup);
/* Starts a line with the element's tag and those of its attributes that are among `kept`. */
void cmg_xml_start(cmg_xml_writer *writer, const cmg_element *element, const char *kept);
/* Nothing for a NULL value. */
void cmg_xml_attribute(cmg_xml_writer *writer, const char *name, const char *value);
void cmg_xml_number(cmg_xml_writer *writer, const char *name, int value);
/* Ends the element that was started last, or opens it for children that cmg_xml_close ends. */
void cmg_xml_end(cmg_xml_writer *writer);
void cmg_xml_open(cmg_xml_writer *writer);
void cmg_xml_close(cmg_xml_writer *writer, const cmg_element *element);

/* Opens <mujoco> with settings under which any tree of bodies compiles in little memory. */
void cmg_xml_begin_model(cmg_xml_writer *writer, size_t body_count);
/* A <mesh> with its class's values written out. Its file's name in the text changes whenever the
 * file does, so equal texts mean equal meshes. */
void cmg_xml_mesh(cmg_xml_writer *writer, const cmg_asset *mesh, const char *name);

typedef enum { CMG_MESH_STL, CMG_MESH_OBJ, CMG_MESH_MSH } cmg_mesh_format;

/* Of a mesh whose file was found. */
bool cmg_mesh_format_of(const cmg_asset *mesh, cmg_mesh_format *format, cmg_error *error);

#endif
