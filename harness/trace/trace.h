/* Traces: operations as text that people read and edit. */
#pragma once

#include "trace/op.h"

enum { SC_TRACE_FORMAT = 1 };

/* Reading is in two parts, because the header says whose names the operations use. */
struct sc_trace {
    const char *path;
    char collector[SC_MAX_LINE + 1]; /* as given to -c; empty if the header names none */
    struct sc_lines lines;
    char *first_operation;
};

bool sc_trace_open(struct sc_trace *trace, const char *path, struct sc_error *error);
/* Adds the trace's operations, and those that end every program. */
bool sc_trace_read(struct sc_trace *trace, const struct sc_offer *offer, sc_ops *ops,
                   struct sc_error *error);
/* Adds those operations alone. */
enum { SC_ENDING_OPS = 2 };
void sc_trace_end(sc_ops *ops);
void sc_trace_close(struct sc_trace *trace);

/* `source` is the file that the operations' lines refer to, or empty. */
void sc_trace_write(FILE *file, const struct sc_offer *offer, const char *collector,
                    const char *comment, const char *source, const sc_ops *ops);
