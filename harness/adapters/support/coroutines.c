/* The coroutine shapes. A coroutine has a stack from its first resume until it finishes or dies. */
#include "base/array.h"
#include "holds.h"
#include "internal.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MAPPED_AT_MOST = 15000, /* of each of two shapes: Linux allows 65,530 mappings, at two each */
    GUARDED_AT_MOST = SC_GUARDED_CARVINGS / 3,
    UNGUARDED_AT_MOST = SC_UNGUARDED_CARVINGS / 2,
};

static const struct style {
    const char *name;
    enum sc_stack_memory memory;
    const struct sc_switcher *switcher;
    unsigned flags;
    uint32_t max_objects;
} styles[] = {
    {"coroutine", SC_MAPPED, &sc_ucontext_switcher, SC_FINALIZABLE, MAPPED_AT_MOST},
    {"coroutine-rooted", SC_MAPPED, &sc_ucontext_switcher, SC_ROOTED_STACK, MAPPED_AT_MOST},
    {"coroutine-malloc", SC_MALLOCED, &sc_ucontext_switcher, 0, 0},
    {"coroutine-carved", SC_CARVED, &sc_ucontext_switcher, 0, GUARDED_AT_MOST},
    {"coroutine-carved-rooted", SC_CARVED, &sc_ucontext_switcher, SC_ROOTED_STACK, GUARDED_AT_MOST},
    {"unregistered-malloc", SC_MALLOCED, &sc_ucontext_switcher, SC_UNREGISTERED_STACK, 0},
    {"unregistered-carved", SC_CARVED, &sc_ucontext_switcher, SC_UNREGISTERED_STACK,
     UNGUARDED_AT_MOST},
    /* These come last, so that leaving them out renumbers no other. */
    {"pcl-malloc-rooted", SC_MALLOCED, &sc_pcl_switcher, SC_ROOTED_STACK, 0},
    {"pcl-carved", SC_CARVED, &sc_pcl_switcher, 0, GUARDED_AT_MOST},
    {"pcl-unregistered-malloc", SC_MALLOCED, &sc_pcl_switcher, SC_UNREGISTERED_STACK, 0},
    {"pcl-unregistered-carved", SC_CARVED, &sc_pcl_switcher, SC_UNREGISTERED_STACK,
     UNGUARDED_AT_MOST},
};

struct sc_coroutine {
    struct sc_stack stack;
    const struct style *style;
    void *context;
    struct sc_cell *cell;
    struct sc_coroutine *resumer;
    struct sc_cell *volatile *kept_resumer; /* in its first frame */
    struct sc_stack *resumer_stack;         /* as far as the collector knew */
    struct sc_extent resumer_extent;
    bool is_running, is_finished;
    LIST_ENTRY(sc_coroutine) link;
};

/* Those that have a stack: of this program, and the garbage of earlier ones. */
static LIST_HEAD(, sc_coroutine) started, left_over;
/* A coroutine may come back on another thread, so nothing uses these on both sides of a yield. */
static _Thread_local struct sc_coroutine *running;
static _Thread_local struct sc_stack *known_stack;
static unsigned first_shape;

struct sc_stack *sc_stack_of(struct sc_coroutine *coroutine)
{
    return coroutine && coroutine->stack.base ? &coroutine->stack : NULL;
}

static void discard_stack(struct sc_coroutine *coroutine)
{
    LIST_REMOVE(coroutine, link);
    free(coroutine->context);
    sc_return_stack(&coroutine->stack);
}

/* Only this can run on several threads at once. No collection waits for its lock. */
void sc_free_coroutine(struct sc_coroutine *coroutine)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (coroutine->is_running)
        return; /* it was lost, and the harness needs this stack to say so */
    pthread_mutex_lock(&lock);
    if (sc_stack_of(coroutine))
        discard_stack(coroutine);
    pthread_mutex_unlock(&lock);
    free(coroutine);
}

static void go_in(void *argument)
{
    struct sc_coroutine *coroutine = argument;
    if (!coroutine->stack.is_registered) {
        coroutine->style->switcher->resume(coroutine->context);
        return;
    }
    known_stack = &coroutine->stack;
    sc_embedding.stacks->enter(known_stack, coroutine->style->switcher->resume, coroutine->context);
}

static void go_out(void *argument)
{
    struct sc_coroutine *coroutine = argument;
    if (!coroutine->stack.is_registered) {
        coroutine->style->switcher->yield(coroutine->context);
        return;
    }
    known_stack = coroutine->resumer_stack;
    sc_embedding.stacks->enter(known_stack, coroutine->style->switcher->yield, coroutine->context);
}

static void arrive(const struct sc_coroutine *coroutine)
{
    if (coroutine->stack.is_registered && sc_embedding.stacks->arrive)
        sc_embedding.stacks->arrive();
}

/* The collector keeps the running coroutine, and each running one keeps its resumer. */
static void note_resumer(struct sc_coroutine *self)
{
    sc_asan_arrive(&self->resumer_extent);
    *self->kept_resumer = self->resumer ? self->resumer->cell : NULL;
    arrive(self);
}

__attribute__((noinline)) void sc_yield_coroutine(void *context)
{
    (void)context;
    struct sc_coroutine *self = running;
    *self->kept_resumer = NULL;
    sc_asan_depart(self->resumer_extent);
    sc_call_unspilled(go_out, self);
    note_resumer(self);
}

static void body(void)
{
    struct sc_coroutine *self = running;
    struct sc_cell *volatile kept[2] = {NULL, self->stack.owner ? NULL : self->cell};
    self->kept_resumer = kept;
    note_resumer(self);
    for (;;) {
        sc_scrub_stack();
        self->is_finished = sc_continue() == SC_FINISH;
        sc_yield_coroutine(NULL);
    }
}

/* A stale word can keep an earlier program's coroutine, and with it a carving. */
static void take_stack(struct sc_stack *stack)
{
    while (!sc_take_stack(stack)) {
        if (LIST_EMPTY(&left_over))
            sc_fatal("more stacks were carved than the shapes allow");
        discard_stack(LIST_FIRST(&left_over));
    }
}

static struct sc_coroutine *start(struct sc_cell *cell)
{
    const struct style *style = &styles[cell->shape - first_shape];
    struct sc_coroutine *coroutine = sc_reallocate(NULL, 1, sizeof *coroutine);
    *coroutine = (struct sc_coroutine){
        .stack = {.memory = style->memory,
                  .is_registered = !(style->flags & SC_UNREGISTERED_STACK),
                  .owner = style->flags & SC_ROOTED_STACK ? NULL : cell},
        .style = style,
        .cell = cell,
    };
    take_stack(&coroutine->stack);
    coroutine->context = style->switcher->create(&coroutine->stack, body);
    LIST_INSERT_HEAD(&started, coroutine, link);
    return coroutine;
}

/* Not inlined, so that the object's address is left in no live frame. */
static __attribute__((noinline)) struct sc_coroutine *coroutine_in(unsigned reg)
{
    struct sc_annex *annex = sc_annex_of(sc_registers[reg]);
    if (!annex->coroutine)
        annex->coroutine = start(sc_registers[reg]);
    return annex->coroutine;
}

static void resume(void *context, unsigned reg)
{
    (void)context;
    struct sc_coroutine *coroutine = coroutine_in(reg);
    sc_scrub_stack();
    coroutine->resumer = running;
    coroutine->resumer_stack = known_stack;
    coroutine->is_running = true;
    running = coroutine;
    sc_asan_depart(sc_usable_part(&coroutine->stack));
    sc_call_unspilled(go_in, coroutine);
    sc_asan_arrive(NULL);
    arrive(coroutine);
    running = coroutine->resumer;
    coroutine->is_running = false;
    if (coroutine->is_finished)
        discard_stack(coroutine);
}

/* It is for the collector to find that the owned stacks are dead. */
static void reset(void *context)
{
    (void)context;
    for (struct sc_coroutine *coroutine; (coroutine = LIST_FIRST(&started));) {
        if (coroutine->stack.owner && coroutine->stack.is_registered) {
            LIST_REMOVE(coroutine, link);
            LIST_INSERT_HEAD(&left_over, coroutine, link);
        } else {
            discard_stack(coroutine);
        }
    }
}

void sc_offer_coroutines(struct sc_adapter *adapter, struct sc_kind *kinds, unsigned count)
{
    first_shape = count;
    const struct style *end = styles + SC_COUNT(styles);
    for (const struct style *style = styles; style < end && style->switcher; style++)
        kinds[count++] = (struct sc_kind){.shape = {.name = style->name,
                                                    .flags = SC_COROUTINE | style->flags,
                                                    .max_objects = style->max_objects},
                                          .layout = SC_ANNEXED,
                                          .allocate = sc_embedding.allocate_coroutine};
    adapter->resume = resume;
    adapter->reset = reset;
}
