/* Names from the debug information of an audited program's files. */
#pragma once

#include "audit/records.h"

/* An address as a file has it. `file` is NULL if there is none. */
struct address {
    const char *file;
    uint64_t at;
};

/* As struct audit_place, and the instruction that used the word. */
struct place {
    struct address static_word, used_at;
    struct address functions[AUDIT_MAX_FUNCTIONS], methods[AUDIT_MAX_METHODS];
    struct step {
        uint64_t offset, block_bytes;
        struct address allocator;
    } steps[AUDIT_MAX_STEPS];
    unsigned function_count, method_count, step_count;
    const char *part;
};

/* Each is empty if it is not known. */
struct place_names {
    char field[512]; /* such as parser.stack->items[].key */
    bool is_guess;
    char declared_at[512], used_at[512];
    char why_unnamed[512];
};

struct debug; /* the files that have been opened */
struct debug *debug_open(void);
struct place_names debug_name(struct debug *debug, const struct place *place);
void debug_close(struct debug *debug);
