/* Threads' and coroutines' stacks. They are scanned *conservatively*: refgc cannot tell a
 * pointer from a number there, so any word that points into an object keeps it.
 *
 * With many coroutines, scanning every stack would make minors slow. A stack is written without
 * barriers, but only while it runs, so switching to it serves as its barrier and makes it
 * *dirty*. A scan that finds only old objects makes it *clean* again, and minors skip clean
 * stacks (stack.dirty).
 *
 * A stack may have an *owner* object. It then keeps objects only if its owner is reachable, so
 * it waits for the owner to be marked (waiters.c).
 *
 * Each thread has a *main* stack of its own, and is the *runner* of that or of a coroutine's. A
 * stack with a runner is scanned from where that thread entered refgc (threads.stacks). */
#include "internal.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>

extern void *__libc_stack_end __attribute__((weak));

static void scan_dirty(struct heap *heap, bool others_wait);
static bool scan_frames(struct heap *heap, const struct refgc_stack *stack, uintptr_t from);
static bool scan_words(struct heap *heap, uintptr_t from, uintptr_t to);
static inline const uintptr_t *next_in_arena(const struct heap *heap, const uintptr_t *word,
                                             const uintptr_t *end);
static void make_dirty(struct heap *heap, struct refgc_stack *stack);
static void make_clean(struct refgc_stack *stack);
static void require_on_running_stack(const struct mutator *thread, const char *doing);

/* ---- Scanning ------------------------------------------------------------------------------- */

/* Starts a new pass over the stacks. A running coroutine is alive, so its owner is too. */
void refgc_stacks_mark(struct heap *heap)
{
    heap->stacks.pass++;
    FOR_EACH_THREAD (thread, heap) {
        if (heap->options.scan_stacks)
            require_on_running_stack(thread, "collecting");
        refgc_mark(heap, thread->running->waiter.key);
    }
    scan_dirty(heap, false);
}

/* Scans the dirty stacks that are known to be live and that this pass has not scanned. */
static void scan_dirty(struct heap *heap, bool others_wait)
{
    for (struct refgc_stack *stack = LIST_FIRST(&heap->stacks.dirty), *next; stack; stack = next) {
        next = LIST_NEXT(stack, dirty_link);
        if (stack->scanned_pass == heap->stacks.pass)
            continue;
        if (!is_unmarked_reference(heap, stack->waiter.key))
            refgc_stack_scan(heap, stack);
        else if (others_wait)
            refgc_wait_for_key(heap, &stack->waiter);
    }
}

void refgc_stack_scan(struct heap *heap, struct refgc_stack *stack)
{
    bool is_running = stack->runner, is_main = stack->is_main;
    uintptr_t from = is_running ? stack->runner->entry : stack->saved;
    stack->scanned_pass = heap->stacks.pass;
    if (!heap->options.scan_stacks)
        return;
    bool holds_young = from && scan_frames(heap, stack, from);
    if (!holds_young && !is_running && !is_main && !is_young_reference(heap, stack->waiter.key)) {
        REQUIRE(heap, "stack.dirty", refgc_may_be_clean(heap, stack));
        make_clean(stack);
    }
}

/* Skips the stacks carved out of this one: they have guard pages, and lives of their own. */
static bool scan_frames(struct heap *heap, const struct refgc_stack *stack, uintptr_t from)
{
    bool holds_young = false;
    const struct refgc_stack *carved;
    heap->stats.scanned_stacks++;
    LIST_FOREACH (carved, &stack->carved, carved_link) {
        holds_young |= scan_words(heap, from, carved->base);
        from = max_size(from, carved->top);
    }
    return scan_words(heap, from, stack->top) || holds_young;
}

/* Returns whether any word leads to an object that stays young. */
static READS_STACKS bool scan_words(struct heap *heap, uintptr_t from, uintptr_t to)
{
    bool holds_young = false;
    const uintptr_t *next = (const uintptr_t *)round_up(from, REFGC_WORD);
    const uintptr_t *end = (const uintptr_t *)(to - to % REFGC_WORD);
    heap->root_words_scanned += next < end ? (size_t)(end - next) : 0;
    while ((next = next_in_arena(heap, next, end)) < end) {
        void *word = (void *)*next++;
        void *object = refgc_object_at(heap, word);
        if (!object)
            continue;
        refgc_mark(heap, object);
        holds_young |= is_young_reference(heap, object);
    }
    return holds_young;
}

/* Most words point outside the arena, so this loop is all of a scan. */
static inline READS_STACKS const uintptr_t *
next_in_arena(const struct heap *heap, const uintptr_t *word, const uintptr_t *end)
{
    const uintptr_t start = heap->arena.start, bytes = heap->arena.bytes;
#pragma GCC unroll 8
    for (; word < end; word++)
        if (*word - start < bytes)
            break;
    return word;
}

void refgc_stacks_await_owners(struct heap *heap)
{
    scan_dirty(heap, true);
}

/* A stack whose owner died was not scanned, so it is still dirty, and its words now dangle. */
void refgc_stacks_reset_orphans(struct heap *heap)
{
    struct refgc_stack *stack;
    LIST_FOREACH (stack, &heap->stacks.dirty, dirty_link) {
        if (is_unmarked_reference(heap, stack->waiter.key)) {
            stack->waiter.key = NULL;
            stack->saved = 0;
        }
    }
}

/* ---- Dirty and clean ------------------------------------------------------------------------ */

void refgc_stack_barrier(struct refgc_heap *handle, struct refgc_stack *stack)
{
    if (stack->is_dirty)
        return;
    lock_heap(heap_of(handle));
    make_dirty(heap_of(handle), stack);
    unlock_heap(heap_of(handle));
}

static void make_dirty(struct heap *heap, struct refgc_stack *stack)
{
    if (!stack->is_dirty)
        LIST_INSERT_HEAD(&heap->stacks.dirty, stack, dirty_link);
    atomic_store_explicit(&stack->is_dirty, true, memory_order_relaxed);
}

static void make_clean(struct refgc_stack *stack)
{
    if (stack->is_dirty)
        LIST_REMOVE(stack, dirty_link);
    atomic_store_explicit(&stack->is_dirty, false, memory_order_relaxed);
}

void refgc_stacks_dirty_all(struct heap *heap)
{
    struct refgc_stack *stack;
    LIST_FOREACH (stack, &heap->stacks.all, link)
        make_dirty(heap, stack);
}

/* ---- Switching ------------------------------------------------------------------------------ */

static bool contains(const struct refgc_stack *stack, uintptr_t address)
{
    return address >= stack->base && address < stack->top;
}

static bool is_in_carved(struct heap *heap, const struct refgc_stack *host, uintptr_t address)
{
    bool is_in = false;
    const struct refgc_stack *carved;
    lock_heap(heap);
    LIST_FOREACH (carved, &host->carved, carved_link)
        is_in |= contains(carved, address);
    unlock_heap(heap);
    return is_in;
}

/* Scanning from a foreign stack pointer up to the known top would run through unmapped memory. */
static void require_on_running_stack(const struct mutator *thread, const char *doing)
{
    const struct refgc_stack *running = thread->running;
    if (!contains(running, thread->entry) ||
        (running->has_been_host && is_in_carved(thread->heap, running, thread->entry)))
        refgc_abort("%s on an unregistered stack (at %p), or on one entered without "
                    "refgc_stack_switch; see refgc_stack_register",
                    doing, (void *)thread->entry);
}

static void set_running(struct mutator *self, struct refgc_stack *stack)
{
    self->running->runner = NULL;
    self->running = stack;
    stack->runner = self;
    refgc_stack_barrier(&self->handle, stack);
}

/* Whoever switched to the stack has signed it, unless a coroutine that ended fell back to it. */
static struct mutator *resumer_of(struct heap *heap, const struct refgc_stack *stack)
{
    if (stack->runner)
        return stack->runner;
    lock_heap(heap);
    struct mutator *self = refgc_calling_thread(heap);
    unlock_heap(heap);
    if (!self)
        refgc_abort("a coroutine was resumed by a thread that is not attached");
    return self;
}

struct refgc_heap *refgc_stack_switch_entered(struct refgc_heap *handle, struct refgc_stack *to,
                                              void (*jump)(void *), void *argument, uintptr_t entry)
{
    struct mutator *self = enter(handle, entry);
    struct heap *heap = self->heap;
    struct refgc_stack *from = self->running;
    require_on_running_stack(self, "switching");
    if (to->runner && to != from)
        refgc_abort("refgc_stack_switch: another thread is running on that stack");
    REQUIRE(heap, "stack.dirty", from->is_dirty);
    from->saved = entry;
    set_running(self, to);
    jump(argument);
    self = resumer_of(heap, from);
    set_running(self, from);
    from->saved = 0;
    return &self->handle;
}

/* ---- Registering ---------------------------------------------------------------------------- */

/* Notes that the stack's memory lies within its host's. */
static void carve_from(struct refgc_stack *host, struct refgc_stack *stack)
{
    struct refgc_stack *below = NULL, *other;
    LIST_FOREACH (other, &host->carved, carved_link) {
        if (other->base >= stack->top)
            break;
        if (other->top > stack->base)
            refgc_abort("refgc_stack_register: the stack at %p overlaps the one registered at %p",
                        (void *)stack->base, (void *)other->base);
        below = other;
    }
    if (below)
        LIST_INSERT_AFTER(below, stack, carved_link);
    else
        LIST_INSERT_HEAD(&host->carved, stack, carved_link);
    stack->host = host;
    host->has_been_host = true;
}

static struct refgc_stack *host_of(const struct mutator *self, uintptr_t base)
{
    if (contains(self->running, base))
        return self->running;
    FOR_EACH_THREAD (thread, self->heap)
        if (contains(&thread->main_stack, base))
            return &thread->main_stack;
    return NULL;
}

static void add_stack(struct heap *heap, struct refgc_stack *stack)
{
    LIST_INSERT_HEAD(&heap->stacks.all, stack, link);
    make_dirty(heap, stack);
}

static void remove_stack(struct refgc_stack *stack)
{
    struct refgc_stack *carved;
    LIST_FOREACH (carved, &stack->carved, carved_link)
        carved->host = NULL;
    if (stack->host)
        LIST_REMOVE(stack, carved_link);
    make_clean(stack);
    LIST_REMOVE(stack, link);
}

struct refgc_stack *refgc_stack_register(struct refgc_heap *handle, void *base, size_t bytes,
                                         void *owner)
{
    if (!base || bytes == 0 || (owner && refgc_find_object(handle, owner) != owner))
        refgc_abort("refgc_stack_register: needs memory (got %zu bytes at %p) and an owner that "
                    "is NULL or a live object (got %p)",
                    bytes, base, owner);
    struct refgc_stack *stack = calloc(1, sizeof *stack);
    if (!stack)
        return NULL;
    stack->waiter.key = owner;
    stack->base = (uintptr_t)base;
    stack->top = stack->base + bytes;
    struct heap *heap = heap_of(handle);
    lock_heap(heap);
    struct refgc_stack *host = host_of(mutator_of(handle), stack->base);
    if (host)
        carve_from(host, stack);
    add_stack(heap, stack);
    unlock_heap(heap);
    return stack;
}

void refgc_stack_reset(struct refgc_heap *handle, struct refgc_stack *stack)
{
    (void)handle;
    if (stack->runner || stack->is_main)
        refgc_abort("cannot reset or unregister the running stack or the main stack");
    stack->saved = 0;
}

void refgc_stack_unregister(struct refgc_heap *handle, struct refgc_stack *stack)
{
    refgc_stack_reset(handle, stack);
    lock_heap(heap_of(handle));
    remove_stack(stack);
    unlock_heap(heap_of(handle));
    free(stack);
}

/* ---- Main stacks ---------------------------------------------------------------------------- */

/* For the process's first thread, pthread_getattr_np would take 100 us to parse /proc. */
static bool find_process_stack(struct refgc_stack *stack)
{
    struct rlimit limit;
    if (!&__libc_stack_end || getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur > KIB * MIB)
        return false;
    stack->top = (uintptr_t)__libc_stack_end;
    stack->base = stack->top - limit.rlim_cur;
    return contains(stack, (uintptr_t)__builtin_frame_address(0));
}

static bool find_thread_stack(struct refgc_stack *stack)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    void *base = NULL;
    size_t bytes = 0;
    pthread_attr_getstack(&attributes, &base, &bytes);
    pthread_attr_destroy(&attributes);
    stack->base = (uintptr_t)base;
    stack->top = stack->base + bytes;
    return true;
}

bool refgc_find_main_stack(struct refgc_stack *stack, void *top)
{
    if (!find_process_stack(stack) && !find_thread_stack(stack))
        return false;
    if (top)
        stack->top = (uintptr_t)top;
    stack->is_main = true;
    return true;
}

/* These two need the lock. */
void refgc_stacks_attach(struct mutator *self)
{
    self->running = &self->main_stack;
    self->main_stack.runner = self;
    add_stack(self->heap, &self->main_stack);
}

void refgc_stacks_detach(struct mutator *self)
{
    remove_stack(&self->main_stack);
}

void refgc_stacks_free(struct heap *heap)
{
    for (struct refgc_stack *stack = LIST_FIRST(&heap->stacks.all), *next; stack; stack = next) {
        next = LIST_NEXT(stack, link);
        if (!stack->is_main)
            free(stack);
    }
}

struct refgc_stack *refgc_main_stack(struct refgc_heap *handle)
{
    return &mutator_of(handle)->main_stack;
}
