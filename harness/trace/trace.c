#include "trace/trace.h"

#include <errno.h>
#include <string.h>

/* What follows the keyword, or NULL if the line starts with another. */
static const char *after(const char *line, const char *keyword)
{
    size_t length = strlen(keyword);
    if (!line || strncmp(line, keyword, length) != 0)
        return NULL;
    size_t blanks = strspn(line + length, " \t");
    return blanks ? line + length + blanks : NULL;
}

static bool read_header(struct sc_trace *trace, struct sc_error *error)
{
    const char *version = after(sc_next_line(&trace->lines, error), "sweepcheck-trace");
    uint64_t format;
    if (trace->lines.failed)
        return false;
    if (!version || !sc_parse_number(version, UINT32_MAX, &format) || format == 0)
        return sc_refuse(error, "not a trace: it must start with 'sweepcheck-trace %d'",
                         SC_TRACE_FORMAT);
    if (format > SC_TRACE_FORMAT)
        return sc_refuse(error, "trace format %s needs a newer sweepcheck; this one reads %d",
                         version, SC_TRACE_FORMAT);
    trace->first_operation = sc_next_line(&trace->lines, error);
    const char *collector = after(trace->first_operation, "collector");
    if (collector) {
        const char *verbatim = after(collector, "--");
        sc_set_text(trace->collector, "%s", verbatim ? verbatim : collector);
        trace->first_operation = sc_next_line(&trace->lines, error);
    }
    return !trace->lines.failed;
}

bool sc_trace_open(struct sc_trace *trace, const char *path, struct sc_error *error)
{
    *trace = (struct sc_trace){.path = path, .lines.file = fopen(path, "re")};
    if (!trace->lines.file)
        return sc_refuse(error, "%s: %s", path, strerror(errno));
    return read_header(trace, error) || sc_locate(error, path, trace->lines.number);
}

static bool read_operations(struct sc_trace *trace, const struct sc_offer *offer, sc_ops *ops,
                            struct sc_error *error)
{
    if (!trace->first_operation)
        return sc_refuse(error, "the trace has no operations");
    for (char *line = trace->first_operation; line; line = sc_next_line(&trace->lines, error)) {
        struct sc_op op;
        if (!sc_op_parse(offer, line, &op, error))
            return false;
        if (ops->count == SC_MAX_OPS - 2)
            return sc_refuse(error, "more operations than the limit of %d", SC_MAX_OPS - 2);
        op.line = trace->lines.number;
        sc_push(ops, op);
    }
    return !trace->lines.failed;
}

bool sc_trace_read(struct sc_trace *trace, const struct sc_offer *offer, sc_ops *ops,
                   struct sc_error *error)
{
    if (!read_operations(trace, offer, ops, error))
        return sc_locate(error, trace->path, trace->lines.number);
    sc_trace_end(ops);
    return true;
}

void sc_trace_end(sc_ops *ops)
{
    sc_push(ops, (struct sc_op){.kind = SC_OP_AUDIT});
    sc_push(ops, (struct sc_op){.kind = SC_OP_RESET});
}

void sc_trace_close(struct sc_trace *trace)
{
    if (trace->lines.file)
        fclose(trace->lines.file);
    trace->lines.file = NULL;
}

static int first_line_length(const char *text)
{
    size_t length = strcspn(text, "\r\n");
    return length < SC_MAX_LINE / 2 ? (int)length : SC_MAX_LINE / 2;
}

void sc_trace_write(FILE *file, const struct sc_offer *offer, const char *collector,
                    const char *comment, const char *source, const sc_ops *ops)
{
    fprintf(file, "sweepcheck-trace %d\ncollector %s%.*s\n# %.*s\n", SC_TRACE_FORMAT,
            strchr(collector, '#') ? "-- " : "", first_line_length(collector), collector,
            first_line_length(comment), comment);
    SC_EACH (op, ops) {
        struct sc_op_text line = sc_op_format(offer, op);
        if (op->line && *source)
            fprintf(file, "%-40s # %.*s:%u\n", line.text, first_line_length(source), source,
                    op->line);
        else
            fprintf(file, "%s\n", line.text);
    }
}
