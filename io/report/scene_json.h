/* Scenes and poses for the page to draw, with nothing sent twice. */
#ifndef CMG_IO_REPORT_SCENE_JSON_H
#define CMG_IO_REPORT_SCENE_JSON_H

#include <jansson.h>

#include "io/report/posed_rows.h"

/* What the page has had so far. Zeroed, it is empty. */
typedef struct {
    json_t *bodies;   /* the text of each: its number */
    json_t *scenes;   /* the numbers of its bodies, as text: [its number, its first poses] */
    json_t *episodes; /* the index of each, as text: the same */
    size_t bodies_before, scenes_before; /* the latest picture */
} cmg_sent_scenes;

/* Adds the keys `scene` and `poses` to a picture; unpackPictures in page/data.js reads them. False
 * if memory runs out. */
bool cmg_add_scene_json(cmg_sent_scenes *sent, const cmg_posed_row *row, json_t *picture);
/* For when that picture did not go on the page. */
void cmg_unsend_scene(cmg_sent_scenes *sent);
void cmg_sent_scenes_free(cmg_sent_scenes *sent);

#endif
