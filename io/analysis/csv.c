#include <inttypes.h>

#include "io/analysis/exports.h"
#include "io/analysis/json_text.h"
#include "io/csv.h"

typedef struct {
    const cmg_analysis *analysis;
    FILE *stream;
    cmg_strings members; /* as JSON strings, with each quotation mark doubled */
    int64_t episode;
    cmg_bytes place; /* that episode's first two fields */
} csv_writer;

static bool add_path_field(cmg_bytes *line, const char *path, cmg_error *error) {
    return cmg_csv_add_path(line, path, error) && cmg_bytes_add(line, ",", 1, error);
}

static bool quote_members(csv_writer *writer, cmg_error *error) {
    cmg_strings quoted = {0};
    cmg_bytes field = {0};
    bool ok = cmg_quote_names(writer->analysis->view.members, &quoted, error);
    for (size_t i = 0; ok && i < quoted.count; i++) {
        field.size = 0;
        ok = cmg_csv_add_doubling_quotes(&field, quoted.items[i], error) &&
             cmg_strings_copy(&writer->members, field.data, error);
    }
    cmg_bytes_free(&field);
    cmg_strings_free(&quoted);
    return ok;
}

static bool write_segment(void *context, const cmg_segment *segment, cmg_error *error) {
    csv_writer *writer = context;
    const cmg_label_header *header = writer->analysis->view.header;
    if (segment->episode != writer->episode) {
        writer->episode = segment->episode;
        writer->place.size = 0;
        if (!add_path_field(&writer->place, header->episode_file.items[segment->episode], error) ||
            !add_path_field(&writer->place, header->episode_name.items[segment->episode], error))
            return false;
    }
    int32_t formation;
    if (!cmg_segment_formation(writer->analysis, segment, &formation, error))
        return false;
    fprintf(writer->stream, "%s%" PRId64 ",%" PRId64 ",%d,\"", writer->place.data,
            segment->start.row, segment->stop.row, formation);
    cmg_print_json_members(writer->stream, &writer->members, segment->key, NULL);
    fputs("\"\n", writer->stream);
    return true;
}

bool cmg_write_segments(const cmg_analysis *analysis, FILE *stream, cmg_error *error) {
    csv_writer writer = {.analysis = analysis, .stream = stream, .episode = -1};
    fputs(CMG_SEGMENTS_START, stream);
    bool ok =
        quote_members(&writer, error) &&
        cmg_scan_episodes(&analysis->view, (cmg_segment_sink){write_segment, &writer}, NULL, error);
    cmg_strings_free(&writer.members);
    cmg_bytes_free(&writer.place);
    return ok;
}
