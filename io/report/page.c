#include "io/report/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void cmg_page_open_list(cmg_page *page, const char *name, size_t budget) {
    fprintf(page->stream, ",\n\"%s\":[", name);
    page->budget += budget;
    page->items = 0;
    page->full = false;
}

void cmg_page_close_list(cmg_page *page) {
    fputc(']', page->stream);
}

/* With no `<` in it, the data can neither end its script element nor open a comment. */
static int add_escaped(const char *text, size_t size, void *bytes) {
    cmg_error error;
    for (const char *angle; (angle = memchr(text, '<', size)); text = angle + 1) {
        if (!cmg_bytes_print(bytes, &error, "%.*s\\u003c", (int)(angle - text), text))
            return -1;
        size -= (size_t)(angle - text) + 1;
    }
    return cmg_bytes_add(bytes, text, size, &error) ? 0 : -1;
}

bool cmg_page_add(cmg_page *page, json_t *item, cmg_error *error) {
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(7);
    page->text.size = 0;
    bool ok = item && json_dump_callback(item, add_escaped, &page->text, flags) == 0;
    json_decref(item);
    if (!ok)
        return cmg_fail_memory(error);
    page->full = page->text.size + 2 > page->budget;
    if (!page->full) {
        fprintf(page->stream, "%s%s", page->items++ ? ",\n" : "", page->text.data);
        page->budget -= page->text.size + 2;
    }
    return true;
}

void cmg_page_want_episode(cmg_page *page, int64_t episode) {
    for (int i = 0; i < page->episode_count; i++)
        if (page->episodes[i] == episode)
            return;
    if (page->view->kept_episode[episode] && page->episode_count < CMG_PAGE_EPISODES)
        page->episodes[page->episode_count++] = episode;
}

void cmg_json_push(json_t **array, json_t *item) {
    if (json_array_append_new(*array, item) == 0)
        return;
    json_decref(*array);
    *array = NULL;
}

json_t *cmg_number_json(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *cmg_numbers_json(const double *values, int count) {
    json_t *numbers = json_array();
    for (int i = 0; i < count; i++) {
        double value = round(values[i] * 1e6) / 1e6;
        bool is_small_whole = value == 0 || fabs(value) == 1;
        cmg_json_push(&numbers, is_small_whole ? json_integer((int)value) : cmg_number_json(value));
    }
    return numbers;
}

json_t *cmg_episode_title_json(const cmg_page *page, int64_t episode) {
    cmg_error error;
    char *title = cmg_episode_title(page->view->header, episode, &error);
    json_t *text = title ? cmg_json_text(title) : NULL;
    free(title);
    return text;
}

json_t *cmg_place_json(const cmg_page *page, cmg_row_place place) {
    return json_pack("{sI sI so}", "episode", (json_int_t)place.episode, "row",
                     (json_int_t)place.row, "title", cmg_episode_title_json(page, place.episode));
}
