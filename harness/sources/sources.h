/* Where programs come from. Each of these feeds the engine until the channel's job is done. */
#pragma once

#include "engine/engine.h"

/* cases/: those linked into this worker, numbered in the order of their names */
void sc_describe_cases(struct sc_description *description);
void sc_run_case(struct sc_engine *engine, uint32_t index);

/* searches.c */
void sc_run_fuzzer(struct sc_engine *engine);
void sc_run_exhaustively(struct sc_engine *engine);

/* bytes.c: the generator's choices, taken from a libFuzzer input */
void sc_run_input_file(struct sc_engine *engine, const char *path);
__attribute__((noreturn)) void sc_run_libfuzzer(struct sc_engine *engine, char **arguments);
