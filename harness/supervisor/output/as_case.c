#include "supervisor/output/as_case.h"

#include "supervisor/system/files.h"
#include "supervisor/system/process.h"
#include "trace/trace.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* With its family, a case's name must fit in SC_MAX_CASE_NAME. */
enum { MOST_LETTERS = 70 };

static void write_identifier(FILE *file, const char *path)
{
    const char *name = basename(path);
    size_t length = strcspn(name, ".");
    if (length > MOST_LETTERS)
        process_fail("--as-case takes a file whose name has at most %d bytes before its dot",
                     MOST_LETTERS);
    /* A single word might be a keyword, or the name of a function in the C library. */
    if (!isalpha((unsigned char)*name) || strcspn(name, "-_ ") >= length)
        fputs("trace_", file);
    for (size_t i = 0; i < length; i++)
        fputc(isalnum((unsigned char)name[i]) ? tolower((unsigned char)name[i]) : '_', file);
}

void as_case_write(const char *path, const struct collector *collector, const sc_ops *ops)
{
    struct draft draft;
    draft_open(&draft);
    fputs("#include \"sweepcheck/case.h\"\n\nSC_CASE(", draft.file);
    write_identifier(draft.file, path);
    fprintf(draft.file, ", .summary = \"A trace that was recorded on %s\",\n",
            collector->offer.collector);
    fputs("        .rule = \"regression\")\n{\n", draft.file);
    for (size_t i = 0; i + SC_ENDING_OPS < ops->count; i++)
        fprintf(draft.file, "    sc_perform(m, \"%s\");\n",
                sc_op_format(&collector->offer, &ops->items[i]).text);
    fputs("}\n", draft.file);
    draft_close(&draft);
    if (!files_create(path, draft.text, draft.size))
        process_fail("%s is already there; remove it, or give --as-case another name", path);
    free(draft.text);
    printf("The case is written in %s\n", path);
}
