/* What must hold for no live object to be lost. Each invariant has an id, which comments,
 * assertions and the checker in check/ cite.
 *
 * The *mutator* is the program that uses the heap, or one thread of it, and a *pause* is a stretch
 * in which the collector runs in its place. An *edge* leads from a *holder* to the *child* in one
 * of its slots. Unless it says otherwise, an invariant holds whenever a pause starts or ends.
 *
 * ---- Generations ----
 *
 * gen.sticky
 *     Old objects are marked and young ones are not, so a minor stops at old objects with no test
 *     of its own. Suspended for an object from the start of a collection until its block is swept.
 *
 * gen.old-to-young
 *     Every edge from an old holder to a young child is in the remembered set, so a minor finds the
 *     child without scanning the other old objects. A major empties the set and rebuilds it as it
 *     marks: until its marking ends, this holds only for the slots that it has scanned. An
 *     unprotected child is the one exception: see unprotected.remembered.
 *
 * gen.watched
 *     Stores into an old object take the barrier's slow path, unless the object is remembered
 *     whole. While a major marks in steps, this gives way to: stores into a marked object do.
 *
 * gen.listed
 *     A holder, card or slot is flagged as remembered exactly if it is in its list. A flag with no
 *     entry would keep the barrier from ever making one. Suspended while a minor rebuilds the list.
 *     A holder that has become unprotected keeps its entry until then.
 *
 * gen.young-blocks
 *     A block with a young object is in heap->young_blocks, which is all that a minor sweeps.
 *     Suspended while the block awaits a major's sweep.
 *
 * gen.finalizers
 *     A finalizer is in the old list, which minors skip, only if its object has been old.
 *
 * unprotected.remembered
 *     An unprotected object is never old. An old holder's edge to it may be left out of the
 *     remembered set, and a clean stack may refer to it, if the object is remembered itself. That
 *     makes it a root of every minor until the next major. Suspended as gen.old-to-young is.
 *
 * stack.dirty
 *     A stack is clean, and is skipped, only if it has not run since a scan found its owner and all
 *     that it refers to old. A major starts by making every stack dirty. A main stack always is.
 *
 * ---- Marking ----
 *
 * mark.complete
 *     When a marking ends, whatever a root, a live stack or a marked object keeps is
 *     marked. Nothing is swept before that.
 *
 * incremental.no-black-to-white
 *     Between the steps of a marking, no scanned slot of a protected object refers to an unmarked
 *     one. A weak reference or ephemeron is exempt while it is listed for the last pause to decide.
 *
 * incremental.rescan
 *     Roots, stacks and unprotected objects change without a barrier. So a marking in steps ends
 *     only in a pause that has scanned the roots, the dirty stacks and the marked unprotected
 *     objects.
 *
 * weak.order
 *     An object is taken for dead only when nothing more can be marked. Weak references are cleared
 *     before finalizable objects are revived, and ephemerons after. All of this happens in
 *     the pause that ends the marking, and leaves no marked one with an unmarked key.
 *
 * ---- The heap ----
 *
 * heap.occupied
 *     A cell holds an object exactly if its state is not 0 or the allocator has passed it since its
 *     block was swept. In a block that awaits its sweep, it holds one exactly if it is marked.
 *
 * heap.no-dangling
 *     Every slot of an object, and every precise root, holds an immediate or an object.
 *
 * heap.zeroed
 *     An object is all zero when the allocator returns it, so it can be scanned at once.
 *
 * heap.blocks
 *     A page is in use exactly if it leads to a block. That block has a cell in it, and the page
 * has the layout of the block's type.
 *
 * heap.whole-objects
 *     Every byte of an object lies in a page of its own block, however that block has been split.
 *
 * sweep.before-reuse
 *     Nothing is allocated in a block that awaits its sweep, which would take the new, unmarked
 *     objects for dead ones. No marking starts until the last one's sweep is done.
 *
 * ---- Threads ----
 *
 * threads.stopped
 *     During a pause, every other attached thread is at a safepoint or blocked. No safepoint lies
 *     between a store and its barrier, or between finding an object and returning it. So a pause
 *     never sees half of either, and the invariants above need not hold while threads run.
 *
 * threads.exclusive
 *     Blocks, lists and counts change only with the lock held or the world stopped. What a barrier
 *     changes with neither, it changes atomically: states, cards, log bits and the tops of lists.
 *
 * threads.flushed
 *     During a pause every barrier buffer is empty, and no entry has left with its thread.
 *
 * threads.mode
 *     Whenever a thread runs, its handle says what the heap says about seeing every store.
 *
 * threads.runs
 *     A block has at most one run, which is an attached thread's, and is not swept while it has.
 *     So every thread's runs are retired when a marking ends, and its own when it detaches.
 *
 * threads.stacks
 *     Each thread is the runner of the one stack that it is on, wherever that stack last ran. */
#ifndef REFGC_INVARIANTS_H
#define REFGC_INVARIANTS_H

#include "heap.h"

/* The build says whether checks are compiled in, and if so whether they are on by default. */
#ifndef REFGC_CHECKS
#define REFGC_CHECKS CHECKS_ABSENT
#endif
enum { CHECKS_ABSENT, CHECKS_OFF, CHECKS_ON, CHECKS = REFGC_CHECKS };

/* In verify mode a missed barrier is a finding for the embedder to read, and must not abort. */
static inline bool is_checking(const struct heap *heap)
{
    return CHECKS != CHECKS_ABSENT && heap->options.check_invariants && !is_verifying(heap);
}

#define BROKEN(id, ...) refgc_abort("invariant " id " is broken: " __VA_ARGS__)

#define REQUIRE(heap, id, condition)                                                               \
    (is_checking(heap) && !(condition) ? BROKEN(id, "%s requires %s", __func__, #condition)        \
                                       : (void)0)

/* check/walk.c. These walk the heap, and abort at the first broken invariant. */
void refgc_check_pause_start(struct heap *heap);
void refgc_check_marking_end(struct heap *heap, enum refgc_collection collection);
void refgc_check_pause_end(struct heap *heap);

/* check/conditions.c: conditions for REQUIRE that take more than a line. */
bool refgc_is_at_fixpoint(const struct heap *heap);
bool refgc_may_be_clean(const struct heap *heap, const struct refgc_stack *stack);
bool refgc_run_is_free(const struct heap *heap, const struct refgc_run *run);
bool refgc_is_exclusive(struct heap *heap);
bool refgc_starts_with_zeros(const void *object, size_t bytes);

#endif
