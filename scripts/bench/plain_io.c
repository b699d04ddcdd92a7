/* The disk's share of a labelling run: on two threads, reads one file and writes and syncs another.
 *
 *     plain_io INPUT OUTPUT OUTPUT_BYTES at-end|as-it-goes|dropping|syncing
 *
 * The last word says when the kernel is asked to start writing to the disk; `dropping` does
 * so as it goes, and also gives up the written pages; `syncing` moreover syncs every 128 MB.
 * cmg-batch does all of these. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WRITE_BYTES = 2 << 20, PAGE = 4096, KEPT_BYTES = 16 << 20, SYNC_BLOCKS = 61 };

typedef struct {
    int input, output;
    off_t output_size, read_bytes;
    bool as_it_goes, dropping, syncing;
    atomic_long next_block;
} copy;

static void *work(void *context) {
    copy *job = context;
    char *buffer = calloc((size_t)job->read_bytes + WRITE_BYTES, 1);
    if (!buffer)
        err(1, "calloc");
    for (long block; (block = job->next_block++) * WRITE_BYTES < job->output_size;) {
        off_t offset = block * WRITE_BYTES, left = job->output_size - offset;
        off_t size = left < WRITE_BYTES ? left : WRITE_BYTES;
        if (pread(job->input, buffer, (size_t)job->read_bytes, block * job->read_bytes) < 0)
            err(1, "pread");
        if (pwrite(job->output, buffer, (size_t)size, offset) != size)
            err(1, "pwrite");
        if (job->as_it_goes && sync_file_range(job->output, offset, size, SYNC_FILE_RANGE_WRITE))
            err(1, "sync_file_range");
        if (job->dropping && offset > KEPT_BYTES)
            posix_fadvise(job->output, 0, offset - KEPT_BYTES, POSIX_FADV_DONTNEED);
        if (job->syncing && (block + 1) % SYNC_BLOCKS == 0 && fdatasync(job->output) != 0)
            err(1, "fdatasync");
    }
    free(buffer);
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 5)
        errx(2, "usage: plain_io INPUT OUTPUT OUTPUT_BYTES at-end|as-it-goes|dropping|syncing");
    copy job = {
        .input = open(argv[1], O_RDONLY),
        .output = open(argv[2], O_WRONLY | O_CREAT | O_EXCL, 0666),
        .output_size = strtoll(argv[3], NULL, 10),
        .as_it_goes = strcmp(argv[4], "at-end") != 0,
        .dropping = strcmp(argv[4], "dropping") == 0 || strcmp(argv[4], "syncing") == 0,
        .syncing = strcmp(argv[4], "syncing") == 0,
    };
    if (job.input < 0 || job.output < 0 || posix_fallocate(job.output, 0, job.output_size) != 0)
        errx(1, "%s cannot be read, or %s cannot be made", argv[1], argv[2]);
    off_t blocks = (job.output_size + WRITE_BYTES - 1) / WRITE_BYTES;
    job.read_bytes = (lseek(job.input, 0, SEEK_END) / blocks / PAGE + 1) * PAGE;
    pthread_t second;
    if (pthread_create(&second, NULL, work, &job) != 0)
        errx(1, "no second thread");
    work(&job);
    pthread_join(second, NULL);
    if (fdatasync(job.output) != 0 || close(job.output) != 0)
        err(1, "%s", argv[2]);
    return 0;
}
