/* The commands. Each takes the arguments from its own name on, and returns the exit status. */
#pragma once

#include "supervisor/process/collector.h"

int command_audit(int argc, char **argv);
int command_bench(int argc, char **argv);
int command_experiment(int argc, char **argv);
int command_list(int argc, char **argv);
int command_run(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_report(int argc, char **argv); /* and compare and knockout */
int command_fuzz(int argc, char **argv);
int command_exhaust(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_init(int argc, char **argv);

/* ---- What bench and experiment share ---- */

extern const struct option_form bench_huge_pages_option;
/* Opens the results. */
void bench_start(const collectors *used);
/* Closes the results, and returns the exit status. */
int bench_finish(size_t failures);
