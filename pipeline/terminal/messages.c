#include "pipeline/terminal/messages.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/text.h"
#include "pipeline/terminal/table.h"

static struct {
    bool silent, quiet;
    int columns; /* of the user's terminal; 0 for a log */
    bool bar_shown;
} screen;

static int columns_of(int fd) {
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : 80;
}

/* Under mpirun a rank's standard error is a pipe, which its parent copies to its own. */
static int launcher_columns(void) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/fd/%d", (long)getppid(), STDERR_FILENO);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISCHR(status.st_mode))
        return 0;
    int fd = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return 0;
    int columns = columns_of(fd);
    close(fd);
    return columns;
}

static int terminal_columns(void) {
    const char *terminal = getenv("TERM");
    if (terminal && strcmp(terminal, "dumb") == 0)
        return 0;
    if (getenv("OMPI_COMM_WORLD_SIZE") && !isatty(STDERR_FILENO))
        return launcher_columns();
    return columns_of(STDERR_FILENO);
}

void cmg_messages_start(int rank, bool quiet) {
    screen.silent = rank != 0;
    screen.quiet = quiet || screen.silent;
    screen.columns = screen.quiet ? 0 : terminal_columns();
}

void cmg_progress_end(void) {
    if (screen.bar_shown)
        fputs("\r\033[K", stderr);
    screen.bar_shown = false;
}

void cmg_write_lines(FILE *stream, char *text) {
    while (text) {
        cmg_write_printable(stream, strsep(&text, "\n"));
        fputc('\n', stream);
    }
}

/* One write where memory allows, so that a launcher does not cut the line. */
static void write_message(const char *label, char *text) {
    cmg_progress_end();
    char *whole = NULL;
    size_t size;
    FILE *buffer = open_memstream(&whole, &size);
    FILE *stream = buffer ? buffer : stderr;
    fprintf(stream, "cmg-batch: %s", label);
    cmg_write_lines(stream, text);
    if (buffer && fclose(buffer) == 0 && whole)
        fputs(whole, stderr);
    free(whole);
}

static void say(const char *label, const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        return;
    write_message(label, text);
    free(text);
}

void cmg_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!screen.quiet)
        say("", format, arguments);
    va_end(arguments);
}

void cmg_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!screen.silent)
        say("warning: ", format, arguments);
    va_end(arguments);
}

void cmg_complain(const cmg_error *error) {
    cmg_error copy = *error;
    if (!screen.silent)
        write_message(error->status == CMG_STOPPED ? "" : "error: ", copy.message);
}

double cmg_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

cmg_progress cmg_progress_start(const char *unit, int64_t total, int64_t kept) {
    double now = cmg_now();
    return (cmg_progress){unit, total, kept, now, now};
}

static cmg_word time_left(double seconds) {
    cmg_word word;
    if (seconds < 100)
        snprintf(word.text, sizeof word.text, "%.0f s", seconds);
    else if (seconds < 6000)
        snprintf(word.text, sizeof word.text, "%.0f min", seconds / 60);
    else
        snprintf(word.text, sizeof word.text, "%.1f h", seconds / 3600);
    return word;
}

static void draw_bar(const char *line, double share) {
    char bar[41];
    int room = screen.columns - (int)strlen(line) - 4;
    int width = room < 0 ? 0 : room < 40 ? room : 40;
    for (int i = 0; i < width; i++)
        bar[i] = i < share * width ? '#' : '.';
    if (width >= 5)
        fprintf(stderr, "\r[%.*s] %s\033[K", width, bar, line);
    else
        fprintf(stderr, "\r%.*s\033[K", screen.columns - 1, line);
    screen.bar_shown = true;
}

void cmg_progress_show(cmg_progress *progress, int64_t done) {
    double now = cmg_now(), elapsed = now - progress->start;
    /* A log gets a line after 5 s, and ever fewer as the run goes on. */
    double pause = screen.columns ? 0.1 : elapsed < 3000 ? 5 + elapsed / 10 : 300;
    if (screen.quiet || now - progress->shown < pause || done <= progress->kept)
        return;
    progress->shown = now;
    double rate = (double)(done - progress->kept) / elapsed;
    char line[200];
    snprintf(line, sizeof line, "%s of %s %s, %s/s, %s left", cmg_rough_text((double)done).text,
             cmg_rough_text((double)progress->total).text, progress->unit,
             cmg_rough_text(rate).text, time_left((double)(progress->total - done) / rate).text);
    if (screen.columns)
        draw_bar(line, (double)done / (double)progress->total);
    else
        cmg_note("%s", line);
}
