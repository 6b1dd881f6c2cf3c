#include "supervisor/process/stack.h"

#include "supervisor/process/tool.h"

#include <string.h>
#include <sys/param.h>

void stack_copy(struct stack *stack, const struct sc_backtrace *given)
{
    uint32_t count = given->count; /* read once, since the worker may be writing it */
    stack->count = MIN(count, SC_MAX_FRAMES);
    for (uint32_t i = 0; i < stack->count; i++) {
        stack->frames[i] = given->frames[i];
        words_clean_line(stack->frames[i].module);
        words_clean_line(stack->frames[i].symbol);
    }
}

bool stack_is_in_libc(const struct sc_frame *frame)
{
    return words_after(basename(frame->module), "libc.so");
}

static void tell_frame(const struct sc_frame *frame, const char *label, struct sc_finding *finding)
{
    struct tool child = {.timeout_s = 10};
    strings words = {0};
    static const char *const command[] = {"/usr/bin/env", "addr2line", "-fpse"};
    for (size_t i = 0; i < SC_COUNT(command); i++)
        words_add(&words, "%s", command[i]);
    words_add(&words, "%s", frame->module);
    words_add(&words, "%#lx", frame->offset);
    tool_run(&child, &words);
    const char *found = child.output.items;
    const char *extra = strstr(found, " (discriminator");
    size_t length = extra ? (size_t)(extra - found) : strcspn(found, "\n");
    if (*child.failure || strchr(found, '?'))
        sc_add_text(finding->story, "%s\t%s%s%s+%#lx\n", label, frame->symbol,
                    *frame->symbol ? " in " : "", basename(frame->module), frame->offset);
    else
        sc_add_text(finding->story, "%s\t%.*s\n", label, (int)MIN(length, 160), found);
    tool_free(&child);
}

void stack_tell(const struct stack *stack, struct sc_finding *finding)
{
    for (uint32_t i = 0; i < stack->count; i++)
        tell_frame(&stack->frames[i], i ? "" : "backtrace", finding);
}
