/* A worker is the harness linked with one adapter. This folder has its start and its end, and the
 * calls that adapter.h offers. */
#pragma once

#include "engine/engine.h"

/* calls.c. An adapter's calls have no context, so a process has one engine. Only such calls, and
 * signal handlers, should ask for it. */
struct sc_engine *sc_process_engine(void);

/* options.c, declaration.c */
bool sc_is_option_given(const char *key);
void sc_reject_unknown_options(void);
/* Returns its index. */
unsigned sc_declare_name(struct sc_offer *offer, enum sc_name_kind kind, const char *name,
                         unsigned limit);
void sc_read_declaration(struct sc_offer *offer, const struct sc_adapter *adapter);

/* backtrace.c */
void sc_offer_backtraces(struct sc_progress *progress);
/* Once the runtime has started, for the signals that neither it nor a sanitizer handles. */
void sc_trace_fatal_signals(void);

/* footprint.c. The first comes before the adapter starts, which then sees a benchmark. */
void sc_prepare_footprint(void);
void sc_measure_footprint(struct sc_engine *engine);

/* build.c */
uint64_t sc_hash_build(void);

/* sanitizers.c */
void sc_count_leaks(bool on);
void sc_check_leaks(struct sc_engine *engine);

/* alone.c: a worker started by hand, with no supervisor */
void sc_parse_command_line(struct sc_engine *engine, int argc, char **argv);
void sc_run_alone(struct sc_engine *engine);
int sc_report_alone(const struct sc_progress *progress);
