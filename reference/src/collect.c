/* The collections, each from start to end. policy.c decides when they run.
 *
 * Most objects die young. So a *minor* collection marks and sweeps only the young objects, and
 * takes every old one for alive. Its cost then depends on the survivors, and not on the size of
 * the heap. An object that survives enough collections becomes old, and only a *major*, which
 * marks the whole heap, can free it.
 *
 * All of this runs on the thread that asked for it, with the others stopped (world.c). */
#include "internal.h"

#include <string.h>

/* A mutator that keeps making work could put off the end of a marking for ever. */
enum { MAX_ROOT_RESCANS = 8 };

static void begin_major_marking(struct heap *heap, bool incremental);
static void finish_major_marking(struct heap *heap);
static void finish_marking(struct heap *heap, enum refgc_collection collection);
static void mark_some(struct heap *heap, size_t budget);
static void rescan_roots(struct heap *heap);
static void begin_pause(struct heap *heap, enum refgc_collection collection);
static void end_pause(struct heap *heap, enum refgc_collection collection);
static void notify(const struct heap *heap, enum refgc_event event,
                   enum refgc_collection collection);

/* ---- Minors and majors ---------------------------------------------------------------------- */

/* A minor does not trace through old objects, so it needs more roots than a major does. It
 * starts from:
 *
 *   - the remembered set (remember.c): the old objects or slots in which the write barrier saw a
 *     young child stored, and the unprotected objects that old ones refer to;
 *   - the ordinary roots (roots.c): the embedder's ranges, the objects that await a finalizer, and
 *     those live stacks that may refer to a young object (stacks.c). The running stack comes with
 *     its registers and its owner. One whose owner is not yet marked waits for finish_marking.
 *
 * Marking from there stops at old objects, because they are still marked (gen.sticky). */
static void collect_minor(struct heap *heap)
{
    REQUIRE(heap, "sweep.before-reuse", heap->phase == REFGC_IDLE);
    begin_pause(heap, REFGC_MINOR);
    refgc_scan_remembered(heap);
    refgc_mark_roots(heap);
    finish_marking(heap, REFGC_MINOR);
    refgc_sweep_young(heap);
    end_pause(heap, REFGC_MINOR);
}

/* A major in one pause. */
static void collect_major(struct heap *heap)
{
    begin_pause(heap, REFGC_MAJOR);
    begin_major_marking(heap, false);
    finish_major_marking(heap);
    refgc_sweep_some(heap, SIZE_MAX);
    end_pause(heap, REFGC_MAJOR);
}

/* Swapping the meaning of the two mark bits unmarks every object at once. What lets a minor skip
 * work is then thrown away, and is rebuilt from the objects that prove to be alive. */
static void begin_major_marking(struct heap *heap, bool incremental)
{
    REQUIRE(heap, "sweep.before-reuse", heap->phase == REFGC_IDLE);
    heap->marker.mark ^= STATE_MARKS;
    heap->root_rescans = 0;
    refgc_set_phase(heap, incremental ? REFGC_MARKING : REFGC_IDLE);
    refgc_forget_remembered(heap);
    refgc_stacks_dirty_all(heap);
    refgc_mark_roots(heap);
}

static void finish_major_marking(struct heap *heap)
{
    REQUIRE(heap, "incremental.rescan", heap->phase != REFGC_MARKING || heap->root_rescans > 0);
    finish_marking(heap, REFGC_MAJOR);
    refgc_sweep_start(heap);
}

/* Ends any marking, in the pause that marked its roots. The order matters (weak.order): first
 * all that is strongly reachable is marked, then weak references are cleared, then finalizable
 * objects are revived. */
static void finish_marking(struct heap *heap, enum refgc_collection collection)
{
    refgc_scan_grey(heap, SIZE_MAX);
    refgc_stacks_await_owners(heap);
    refgc_mark_to_fixpoint(heap);
    refgc_weak_clear_references(heap);

    refgc_finalizers_queue_dead(heap, collection);
    refgc_finalizers_mark_pending(heap);
    refgc_mark_to_fixpoint(heap);
    refgc_weak_clear_references(heap); /* those that only the revived objects reach */
    refgc_weak_clear_ephemerons(heap);

    refgc_stacks_reset_orphans(heap);
    refgc_unprotected_drop_dead(heap);
    refgc_waiters_clear(heap);
    REQUIRE(heap, "mark.complete", work_list_is_empty(&heap->marker.grey));
    if (is_checking(heap))
        refgc_check_marking_end(heap, collection);
    refgc_work_list_clear(heap, &heap->marker.grey);
    FOR_EACH_THREAD (thread, heap)
        refgc_retire_runs(thread);
    refgc_policy_marked(heap, collection);
    ++*(collection == REFGC_MINOR ? &heap->stats.minors : &heap->stats.majors);
    heap->world.stopper->collections[collection]++;
    notify(heap, REFGC_MARKED, collection);
}

/* ---- Majors in steps ------------------------------------------------------------------------
 * The same work as collect_major, with the mutator running between the steps. It could hide an
 * unmarked object in one that has been scanned, so the barrier marks whatever is stored into a
 * marked object (incremental.no-black-to-white). New objects start unmarked. No minor runs until
 * the cycle has ended. */

static void start_major(struct heap *heap)
{
    begin_pause(heap, REFGC_MAJOR);
    begin_major_marking(heap, true);
    end_pause(heap, REFGC_MAJOR);
}

static void step(struct heap *heap, size_t budget)
{
    if (heap->phase == REFGC_IDLE || budget == 0)
        return;
    begin_pause(heap, REFGC_MAJOR);
    if (heap->phase == REFGC_MARKING)
        mark_some(heap, budget);
    else
        refgc_sweep_some(heap, budget);
    end_pause(heap, REFGC_MAJOR);
}

/* Marking may end only in a pause that has both seen the roots and run out of grey objects. If the
 * roots lead to more than the budget, a later step tries again, so the last pause is short too. */
static void mark_some(struct heap *heap, size_t budget)
{
    budget -= refgc_scan_grey(heap, budget);
    if (budget == 0)
        return;
    rescan_roots(heap);
    refgc_scan_grey(heap, budget);
    if (work_list_is_empty(&heap->marker.grey) || heap->root_rescans == MAX_ROOT_RESCANS)
        finish_major_marking(heap);
}

/* These are written without barriers, so they may have changed since (incremental.rescan). */
static void rescan_roots(struct heap *heap)
{
    heap->root_rescans++;
    refgc_mark_roots(heap);
    refgc_unprotected_rescan_marked(heap);
}

/* Does in one pause whatever is left of a major in steps. */
static void finish_cycle(struct heap *heap)
{
    if (heap->phase == REFGC_IDLE)
        return;
    begin_pause(heap, REFGC_MAJOR);
    if (heap->phase == REFGC_MARKING) {
        rescan_roots(heap);
        finish_major_marking(heap);
    }
    refgc_sweep_some(heap, SIZE_MAX);
    end_pause(heap, REFGC_MAJOR);
}

/* ---- Pauses and requests -------------------------------------------------------------------- */

/* Of two pauses in one stop of the world, the first takes the time to safepoint. */
static void count_pause(struct heap *heap)
{
    struct refgc_stats *stats = &heap->stats;
    uint64_t waited = heap->world.waited_ns;
    heap->world.waited_ns = 0;
    stats->pauses++;
    stats->time_to_safepoint_ns = waited;
    stats->total_time_to_safepoint_ns += waited;
    stats->max_time_to_safepoint_ns = max_size(stats->max_time_to_safepoint_ns, waited);
}

static void begin_pause(struct heap *heap, enum refgc_collection collection)
{
    REQUIRE(heap, "threads.stopped", heap->world.is_stopped);
    count_pause(heap);
    notify(heap, REFGC_PAUSE_START, collection);
    if (is_verifying(heap))
        refgc_verify_check(heap);
    if (is_checking(heap))
        refgc_check_pause_start(heap);
}

static void end_pause(struct heap *heap, enum refgc_collection collection)
{
    if (is_verifying(heap))
        refgc_verify_snapshot(heap);
    if (is_checking(heap))
        refgc_check_pause_end(heap);
    notify(heap, REFGC_PAUSE_END, collection);
}

static void notify(const struct heap *heap, enum refgc_event event,
                   enum refgc_collection collection)
{
    if (heap->listener)
        heap->listener(&heap->world.stopper->handle, event, collection, heap->listener_data);
}

/* The world must be stopped. Not inlined, so that its frames lie where wipe_dead_frames will reach
 * them. */
__attribute__((noinline)) void refgc_serve(struct heap *heap, enum request request, size_t budget)
{
    if (request == REQUEST_STEP) {
        step(heap, budget);
        return;
    }
    finish_cycle(heap);
    if (request == REQUEST_MINOR && refgc_has_barrier && heap->options.generational)
        collect_minor(heap);
    else if (request == REQUEST_START && refgc_has_barrier)
        start_major(heap);
    else if (request != REQUEST_FINISH)
        collect_major(heap);
}

/* The collector's dead frames are full of object addresses, which the embedder's next frames
 * would inherit in their unset words. */
static __attribute__((noinline, no_sanitize_address)) void wipe_dead_frames(void)
{
    char frames[KIB];
    explicit_bzero(frames, sizeof frames);
}

void refgc_resume_and_finalize(struct mutator *self)
{
    uintptr_t entry = self->entry;
    bool finalizes = refgc_finalizers_are_due(self);
    refgc_resume_world(self);
    if (finalizes)
        refgc_run_finalizers(&self->handle);
    self->entry = entry; /* a finalizer may have entered again, from deeper down */
    wipe_dead_frames();
}

static struct refgc_outcome outcome_since(const struct mutator *self, const uint64_t *before)
{
    const uint64_t *now = self->collections;
    return (struct refgc_outcome){min_size(now[REFGC_MINOR] - before[REFGC_MINOR], UINT8_MAX),
                                  min_size(now[REFGC_MAJOR] - before[REFGC_MAJOR], UINT8_MAX),
                                  self->heap->phase};
}

struct refgc_outcome refgc_collect(struct mutator *self, enum request request, size_t budget)
{
    uint64_t before[] = {self->collections[REFGC_MINOR], self->collections[REFGC_MAJOR]};
    refgc_stop_world(self);
    refgc_serve(self->heap, request, budget);
    refgc_resume_and_finalize(self);
    return outcome_since(self, before);
}

/* The public calls arrive here through platform/, which has saved their caller's registers at
 * `entry`. */
struct refgc_outcome refgc_collect_minor_entered(struct refgc_heap *handle, uintptr_t entry)
{
    return refgc_collect(enter(handle, entry), REQUEST_MINOR, 0);
}

struct refgc_outcome refgc_collect_major_entered(struct refgc_heap *handle, uintptr_t entry)
{
    struct mutator *self = enter(handle, entry);
    lock_heap(self->heap);
    refgc_policy_forget_target(self->heap);
    unlock_heap(self->heap);
    return refgc_collect(self, REQUEST_MAJOR, 0);
}

struct refgc_outcome refgc_start_major_entered(struct refgc_heap *handle, uintptr_t entry)
{
    return refgc_collect(enter(handle, entry), REQUEST_START, 0);
}

/* A program may well step whenever it has time to spare, so an idle step stops no one. */
struct refgc_outcome refgc_step_entered(struct refgc_heap *handle, size_t budget, uintptr_t entry)
{
    struct mutator *self = enter(handle, entry);
    if (self->heap->phase != REFGC_IDLE)
        return refgc_collect(self, REQUEST_STEP, budget);
    uint64_t before[] = {self->collections[REFGC_MINOR], self->collections[REFGC_MAJOR]};
    refgc_park(self);
    if (self->heap->options.run_finalizers)
        refgc_run_finalizers(handle);
    return outcome_since(self, before);
}
