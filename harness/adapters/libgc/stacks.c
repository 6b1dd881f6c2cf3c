/* Telling libgc of coroutines' stacks. It scans the running stack up to the "bottom" that it was
 * last given. A suspended one is pushed as a root, or marked from its owner; `handle` is where its
 * frames begin.
 *
 * A switch and its new bottom are not one atomic step. That is sound because a thread switches only
 * while it has the turn and no calls overlap, and libgc has no thread that collects by itself. */
#include "adapter.h"

struct thread {
    struct sc_stack own_stack, *running;
    LIST_ENTRY(thread) link;
};

static _Thread_local struct thread self;
static struct thread *first_thread;

/* These change under the allocation lock. */
static LIST_HEAD(, thread) threads;
static LIST_HEAD(, sc_stack) rooted;

static GC_push_other_roots_proc push_threads;
static int coroutine_kind;

/* The first thread's stack ends below the carvings, except while some are in use and unregistered.
 * libgc then takes those for part of it, as it would in a program that tells it nothing. */
static char *carvings_base, *unregistered_top;
static unsigned unregistered_carvings;

static void push_roots(void)
{
    if (push_threads)
        push_threads();
    for (struct thread *thread = LIST_FIRST(&threads); thread; thread = LIST_NEXT(thread, link))
        GC_push_all_eager(&thread->running->owner, &thread->running->owner + 1);
    for (struct sc_stack *stack = LIST_FIRST(&rooted); stack; stack = LIST_NEXT(stack, link))
        if (stack->handle)
            GC_push_all_eager(stack->handle, stack->top);
}

/* Frames have red zones under ASan. */
__attribute__((no_sanitize_address)) static struct GC_ms_entry *
mark_frames(GC_word *object, struct GC_ms_entry *top, struct GC_ms_entry *limit,
            GC_word environment)
{
    (void)environment;
    const struct sc_annex *annex = sc_annex_of((struct sc_cell *)object);
    const struct sc_stack *stack = annex ? sc_stack_of(annex->coroutine) : NULL;
    if (!stack || !stack->owner || !stack->handle)
        return top;
    /* A stack may point into an object even where the heap may not. */
    for (void **word = stack->handle; word < (void **)stack->top; word++) {
        void *base = GC_base(*word);
        top = GC_MARK_AND_PUSH(base, top, limit, (void **)object);
    }
    return top;
}

static void list_stack(void *stack)
{
    LIST_INSERT_HEAD(&rooted, (struct sc_stack *)stack, link);
}

static void unlist_stack(void *stack)
{
    LIST_REMOVE((struct sc_stack *)stack, link);
}

static void list_thread(void *top)
{
    self = (struct thread){.own_stack.top = top, .running = &self.own_stack};
    LIST_INSERT_HEAD(&threads, &self, link);
    list_stack(&self.own_stack);
}

static void unlist_thread(void *unused)
{
    (void)unused;
    LIST_REMOVE(&self, link);
    unlist_stack(&self.own_stack);
}

void sc_libgc_add_thread_stack(void *top)
{
    sc_libgc_call_locked(list_thread, top);
}

void sc_libgc_remove_thread_stack(void)
{
    sc_libgc_call_locked(unlist_thread, NULL);
}

void sc_libgc_scan_stacks(void)
{
    coroutine_kind = sc_libgc_define_marked_kind(mark_frames);
    sc_libgc_add_thread_stack(NULL); /* carve() says where it ends */
    first_thread = &self;
    push_threads = GC_get_push_other_roots();
    GC_set_push_other_roots(push_roots);
}

void *sc_libgc_allocate_coroutine(size_t bytes)
{
    return GC_generic_malloc(bytes, coroutine_kind);
}

static void *set_bottom(void *unused)
{
    GC_set_stackbottom(NULL, &(struct GC_stack_base){.mem_base = self.running->top});
    return unused;
}

static void count_unregistered_carvings(int change)
{
    unregistered_carvings += (unsigned)change;
    first_thread->own_stack.top = unregistered_carvings ? unregistered_top : carvings_base;
    GC_call_with_alloc_lock(set_bottom, NULL);
}

static void carve(char *base, char *guarded)
{
    carvings_base = base;
    unregistered_top = guarded;
    count_unregistered_carvings(0);
}

static void add(struct sc_stack *stack)
{
    if (stack->is_registered && !stack->owner)
        sc_libgc_call_locked(list_stack, stack);
    else if (!stack->is_registered && stack->memory == SC_CARVED)
        count_unregistered_carvings(1);
}

static void remove_stack(struct sc_stack *stack)
{
    if (stack->is_registered && !stack->owner)
        sc_libgc_call_locked(unlist_stack, stack);
    else if (!stack->is_registered && stack->memory == SC_CARVED)
        count_unregistered_carvings(-1);
}

static __attribute__((noinline)) void leave_for(struct sc_stack *next)
{
    self.running->handle = __builtin_frame_address(0);
    if (self.running->owner) /* its frames were written without a barrier */
        sc_libgc_dirty(self.running->owner);
    self.running = next ? next : &self.own_stack;
    self.running->handle = NULL;
    GC_call_with_alloc_lock(set_bottom, NULL);
}

static void enter(struct sc_stack *stack, void (*jump)(void *), void *argument)
{
    __builtin_unwind_init(); /* saves the registers in this frame, where a scan finds them */
    leave_for(stack);
    jump(argument);
    __asm__ volatile(""); /* a tail call would give the frame up */
}

static void *do_nothing(void *unused)
{
    return unused;
}

/* A step does not stop the other threads, and scans each from where it last stopped or blocked up
 * to its present bottom. Blocking for a moment puts both on the same stack. */
static void arrive(void)
{
    if (GC_is_incremental_mode())
        GC_do_blocking(do_nothing, NULL);
}

const struct sc_stack_calls sc_libgc_stack_calls = {add, remove_stack, enter, carve, arrive};
