#include "pipeline/terminal/help.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

#include "io/versions.h"
#include "pipeline/terminal/option_table.h"

static void print_option(const cmg_option *option) {
    enum { COLUMN = 27 };
    int width =
        printf("  %s%s%s%s%s", option->letter ? option->letter : "", option->letter ? ", " : "",
               option->name, option->value ? " " : "", option->value ? option->value : "");
    if (width >= COLUMN - 1)
        width = printf("\n") - 1;
    printf("%*s%s\n", COLUMN - width, "", option->help);
}

static void print_commands(void) {
    printf("cmg-batch labels robot recordings with contacts, and finds grasps in them.\n"
           "It runs under mpirun, under srun and on its own.\n\n"
           "Commands (each has its own --help):\n");
    for (int i = 0; i < CMG_COMMAND_COUNT; i++)
        printf("  %-12s%s\n", CMG_COMMANDS[i].name, CMG_COMMANDS[i].purpose);
}

void cmg_print_help(const cmg_arguments *arguments) {
    const cmg_command_entry *entry = &CMG_COMMANDS[arguments->command];
    printf("Usage: cmg-batch %s\n\n", entry->usage);
    if (arguments->named_command)
        printf("%s.\n", entry->purpose);
    else
        print_commands();
    printf("\nOptions of %s:\n", entry->name);
    for (const cmg_option *option = CMG_OPTIONS; option->name; option++)
        if (cmg_option_applies(option, arguments->command))
            print_option(option);
    printf("\nExamples:\n%s\n"
           "Exit status: 0 done, 2 bad arguments or input, 1 any other failure,\n"
           "75 stopped early (run the same command again to resume).\n",
           entry->examples);
}

void cmg_print_version(void) {
    printf("cmg-batch %s\ninstruction set: %s (this processor runs", CMG_VERSION,
           cmg_isa_name(cmg_best_isa()));
    for (cmg_isa isa = CMG_ISA_BASELINE; isa < CMG_ISA_COUNT; isa++)
        if (cmg_isa_available(isa))
            printf(" %s", cmg_isa_name(isa));
    char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(mpi, &length);
    printf(")\n%.*s\nOpenMP %d\n", (int)strcspn(mpi, ",\n"), mpi, _OPENMP);
    cmg_print_io_versions(stdout);
}
