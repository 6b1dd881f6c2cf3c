/* A worker's backtrace, as the supervisor keeps it. */
#pragma once

#include "trace/channel.h"

struct stack {
    uint32_t count;
    struct sc_frame frames[SC_MAX_FRAMES]; /* the innermost first; their strings are safe to use */
};

void stack_copy(struct stack *stack, const struct sc_backtrace *given);
bool stack_is_in_libc(const struct sc_frame *frame);
/* Adds it to the story, with functions and lines as far as addr2line finds them. */
void stack_tell(const struct stack *stack, struct sc_finding *finding);
