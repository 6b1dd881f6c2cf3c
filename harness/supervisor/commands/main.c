/* The sweepcheck command: picks the subcommand. */
#include "supervisor/commands/commands.h"
#include "supervisor/output/results.h"
#include "supervisor/system/process.h"

#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
    bool writes_results;
} commands[] = {
    {"run", command_run, "Run the cases on each collector", true},
    {"fuzz", command_fuzz, "Run random programs, and shrink what they find", true},
    {"exhaust", command_exhaust, "Run every small program", true},
    {"replay", command_replay, "Run saved traces again, step by step", true},
    {"bench", command_bench, "Measure time, memory and pauses", true},
    {"experiment", command_experiment, "Run the three classic experiments", true},
    {"list", command_list, "List collectors, cases, workloads, faults or what each adapter offers",
     false},
    {"report", command_report, "Merge results into a page, or into files for other tools", false},
    {"compare", command_report, "List what changed between two runs", false},
    {"init", command_init, "Write an adapter to start from, for a collector of your own", false},
    {"doctor", command_doctor, "Test an adapter, before its collector is blamed", true},
    {"audit", command_audit, "Find missing barriers and marks in a program's C extensions", true},
    {"knockout", command_report, "Find which of a collector's barrier calls the suite tests",
     false},
};

static void print_usage(FILE *file)
{
    fputs("Usage: sweepcheck COMMAND [OPTION...]\n"
          "Checks garbage collectors for premature and missed sweeps, and measures them.\n\n",
          file);
    for (size_t i = 0; i < SC_COUNT(commands); i++)
        fprintf(file, "  %-12s%s\n", commands[i].name, commands[i].summary);
    fputs("\n'sweepcheck COMMAND --help' gives a command's options, and 'sweepcheck --version' the "
          "version.\n",
          file);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_ERROR;
    }
    if (argc == 3 && !strcmp(argv[1], "help") && strcmp(argv[2], "--help") != 0)
        return dispatch(3, (char *[]){argv[0], argv[2], "--help", NULL});
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_usage(stdout);
        return STATUS_OK;
    }
    if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
        puts("sweepcheck " SWEEPCHECK_VERSION);
        return STATUS_OK;
    }
    const struct command *command = &commands[process_look_up(commands, "command", argv[1])];
    if (options_foresee(argc - 1, argv + 1) && command->writes_results)
        results_claim_early();
    return command->run(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    process_start(argc, argv);
    return process_finish(dispatch(argc, argv));
}
