#include "audit/ruby/stress.h"

#include "audit/ruby/tables.h"
#include "audit/ruby/words.h"
#include "audit/support/copy.h"
#include "audit/support/frames.h"
#include "audit/support/table.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { STRESSED_CALLS = 2, MAX_POISONED = 4096, POISON_STRIDE = 1 << 16 };
enum { PAGE_BYTES = 4096 };
enum { EVENT_FREE_OBJECT = 0x200000, EVENT_COLLECTOR_EXIT = 0x4000000 };

/* A value for GC.stress, and the CPU time that the call gets with it. Minor collections
 * are cheap, but an object that lives through three while it is made is then old. */
static const struct pass {
    VALUE mode;
    unsigned milliseconds;
} minor_pass = {3 /* the Integer 1 */, 200}, major_pass = {1 /* 0 */, 400};

struct outcome {
    unsigned collections;
    bool is_used, is_word;
    const struct method *used_by;
    const void *instruction;
    struct audit_place place;
};

static struct {
    struct outcome *outcome;
    const struct call *call;
    const struct pass *pass;
    struct audit_table freed;   /* objects, in this collection */
    struct audit_table buffers; /* their sizes, by their start */
    struct audit_table sealed;  /* pages */
    char *poison;
    SC_ARRAY(struct audit_place) poisoned;
} copy;

/* ---- The buffers of strings, arrays and structs ---- */

/* Each gets pages of its own. */
static void *hook_malloc(size_t bytes)
{
    size_t rounded = (bytes / PAGE_BYTES + 1) * PAGE_BYTES;
    void *start = memalign(PAGE_BYTES, rounded);
    if (start)
        audit_table_put(&copy.buffers, (uintptr_t)start, (void *)rounded);
    return start;
}

static void *hook_calloc(size_t count, size_t bytes)
{
    void *start = hook_malloc(count * bytes);
    return start ? memset(start, 0, count * bytes) : NULL;
}

/* What is resized no longer has pages of its own. */
static void *hook_realloc(void *start, size_t bytes)
{
    audit_table_take(&copy.buffers, (uintptr_t)start);
    return realloc(start, bytes);
}

static bool seal(void *start)
{
    size_t bytes = (size_t)audit_table_take(&copy.buffers, (uintptr_t)start);
    if (!bytes || malloc_usable_size(start) < bytes || !ruby.rb_during_gc() ||
        mprotect(start, bytes, PROT_NONE))
        return false;
    for (size_t offset = 0; offset < bytes; offset += PAGE_BYTES)
        audit_table_put(&copy.sealed, (uintptr_t)start + offset, start);
    return true;
}

/* ---- Words that refer to what was freed ---- */

static void on_free(VALUE tracepoint, void *context)
{
    (void)context;
    VALUE object = ruby.rb_tracearg_object(ruby.rb_tracearg_from_tracepoint(tracepoint));
    audit_table_put(&copy.freed, object, &copy);
}

static void poison_block(struct audit_block *block, void *context)
{
    (void)context;
    /* During a collection there is no telling whether such a block's object is still there. */
    if (block->storage == AUDIT_EMBEDDED)
        return;
    for (size_t i = 0; i < audit_word_count(block) && copy.poisoned.count < MAX_POISONED; i++) {
        VALUE *word = (VALUE *)block->start + i;
        if (!may_be_object(*word) || !audit_table_get(&copy.freed, *word) ||
            !read_word(block, i * sizeof *word))
            continue;
        *word = (VALUE)copy.poison + copy.poisoned.count * POISON_STRIDE;
        struct audit_place place = {.static_word = word};
        if (block->storage != AUDIT_STATIC)
            place = (struct audit_place){
                .steps = {{i * sizeof *word, block->bytes, block->allocator}}, .step_count = 1};
        end_at_table(block, i * sizeof *word, &place);
        sc_push(&copy.poisoned, place);
    }
}

static void on_collector_exit(VALUE tracepoint, void *context)
{
    (void)tracepoint, (void)context;
    copy.outcome->collections++;
    if (copy.freed.count)
        each_block_near(copy.call, poison_block, NULL);
    audit_table_clear(&copy.freed);
}

static void note_use(void *address, void *instruction)
{
    size_t index = (size_t)((char *)address - copy.poison) / POISON_STRIDE;
    bool is_word = index < copy.poisoned.count;
    if (ruby.rb_during_gc() ||
        (!is_word && !audit_table_get(&copy.sealed, (uintptr_t)address & -(uintptr_t)PAGE_BYTES)))
        return;
    *copy.outcome = (struct outcome){0, true, is_word, audit_thread.method, NULL, {0}};
    if (is_word)
        copy.outcome->place = copy.poisoned.items[index];
    copy.outcome->instruction =
        audit_instruction_in(&copy.call->method->extension->module, instruction);
}

/* ---- The experiment ---- */

static void start_stress(void)
{
    char *region = mmap(NULL, (size_t)(MAX_POISONED + 1) * POISON_STRIDE, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (region == MAP_FAILED)
        audit_end_copy();
    copy.poison = region + -(uintptr_t)region % POISON_STRIDE;

    VALUE nil = ruby.is_3_1 ? 8 : 4;
    VALUE freeing = ruby.rb_tracepoint_new(nil, EVENT_FREE_OBJECT, on_free, NULL);
    VALUE exiting = ruby.rb_tracepoint_new(nil, EVENT_COLLECTOR_EXIT, on_collector_exit, NULL);
    ruby.rb_funcallv(ruby.rb_path2class("GC"), ruby.rb_intern("stress="), 1, &copy.pass->mode);
    /* This allocates, and so collects what was garbage before the call. */
    ruby.rb_tracepoint_enable(exiting);
    ruby.rb_tracepoint_enable(freeing);
    copy.outcome->collections = 0;
    audit_redirect(&ruby.module, (struct audit_hook[]){{"malloc", hook_malloc},
                                                       {"calloc", hook_calloc},
                                                       {"realloc", hook_realloc},
                                                       {0}});
    audit_intercept_free(seal);
}

bool is_stress_due(const struct method *method)
{
    return method->calls <= STRESSED_CALLS && method->role != METHOD_INIT && audit_is_thorough();
}

static struct outcome run_copy(const struct call *call, const struct pass *pass)
{
    struct audit_experiment experiment = {pass->milliseconds, .on_fault = note_use};
    struct outcome outcome;
    copy.outcome = audit_fork_copy(&experiment, &outcome, sizeof outcome);
    if (copy.outcome) {
        copy.call = call;
        copy.pass = pass;
        start_stress();
    }
    return outcome;
}

void stress(const struct call *call)
{
    enum { OLD_AGE = 3 };
    struct outcome outcome = run_copy(call, &minor_pass);
    if (outcome.collections > OLD_AGE && call->method->calls == 1)
        outcome = run_copy(call, &major_pass);
    /* A call inside this one has its own turn. In a copy, the outcome is empty. */
    if (!outcome.is_used || outcome.used_by != call->method)
        return;
    audit_record_finding(&(struct audit_finding){
        .kind = AUDIT_UNROOTED_VALUE,
        .is_proven = true,
        .extension = call->method->extension->name,
        .class_name = call->method->class_name,
        .place = outcome.place,
        .stored_by = call->method->name,
        .used_by = call->method->name,
        .used_at = outcome.instruction,
        .evidence = outcome.is_word
                        ? "A collection at an allocation inside the call freed an object that only "
                          "native memory referred to. The call then used it."
                        : "A collection at an allocation inside the call freed an object. The call "
                          "then used a pointer to that object's contents.",
        .cure = outcome.is_word
                    ? "Keep the values in a Ruby array, or in memory from ALLOCV, which is marked."
                    : "Put RB_GC_GUARD(value) after the last use of the pointer.",
    });
}

void leave_stressed_call(const struct call *call)
{
    if (call != copy.call)
        return;
    if (is_reference(call->result))
        note_use((void *)call->result, NULL);
    audit_end_copy();
}
