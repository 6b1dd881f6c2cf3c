/* What each file offers the others.
 *
 * `self` is the calling thread. `by` is the same in a function that both barriers and pauses use,
 * and is NULL in a pause. */
#ifndef REFGC_INTERNAL_H
#define REFGC_INTERNAL_H

#include "heap.h"
#include "invariants.h"

/* heap.c */
void refgc_set_phase(struct heap *heap, enum refgc_phase phase);
bool refgc_vector_push(struct vector *vector, void *item);
_Noreturn void refgc_abort(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* world.c */
void refgc_world_init(struct world *world);
void refgc_world_free(struct world *world);
void refgc_stop_world(struct mutator *self);
void refgc_resume_world(struct mutator *self);
void refgc_park(struct mutator *self);
void refgc_await_turn(struct world *world);
void refgc_end_turn(struct world *world);

/* threads.c */
bool refgc_mutator_init(struct mutator *self, struct heap *heap, void *stack_top);
void refgc_mutator_join(struct mutator *self);
void refgc_mutator_free(struct mutator *self);
struct mutator *refgc_calling_thread(const struct heap *heap);

/* buffers.c */
void refgc_buffers_init(struct mutator *thread);
void refgc_buffers_flush(struct mutator *thread);
void refgc_buffer_flush(struct buffer *buffer);

static inline void buffer_push(struct buffer *buffer, void *item)
{
    buffer->items[buffer->count] = item;
    if (++buffer->count == BUFFER_ITEMS)
        refgc_buffer_flush(buffer);
}

/* arena.c */
bool refgc_arena_reserve(struct heap *heap, size_t bytes);
void refgc_arena_expect(struct heap *heap, size_t bytes);
void refgc_arena_unmap(struct arena *arena);
void refgc_arena_discard(const struct heap *heap, size_t first_page, size_t end_page);
void refgc_work_list_clear(const struct heap *heap, struct work_list *list);

/* pages.c */
size_t refgc_pages_find(struct arena *arena, size_t count);
size_t refgc_pages_available(const struct heap *heap, size_t first, size_t most);
void refgc_pages_zero(const struct arena *arena, uintptr_t start, uintptr_t end);
void refgc_pages_take(struct heap *heap, size_t first, size_t count);
void refgc_pages_free(struct heap *heap, size_t first, size_t count);
void refgc_pages_trim(struct heap *heap, size_t resident_bytes);
struct block *refgc_block_from(const struct heap *heap, size_t page);

#define FOR_EACH_BLOCK(each, heap)                                                                 \
    for (struct block * (each) = refgc_block_from(heap, 0); (each);                                \
         (each) = refgc_block_from(heap, page_index(&(heap)->arena, (each)->end - 1) + 1))

/* blocks.c */
struct block *refgc_block_for_cells(struct heap *heap, struct refgc_type *type);
struct block *refgc_block_for_large(struct heap *heap, struct refgc_type *type, size_t bytes);
struct block *refgc_block_place(struct heap *heap, struct refgc_type *type, size_t cell_bytes,
                                uintptr_t start, uintptr_t end);
void refgc_block_free(struct heap *heap, struct block *block);

/* split.c */
size_t refgc_split_block(struct heap *heap, struct block *block, struct block **pieces);

/* types.c */
void refgc_types_init(struct heap *heap);
void refgc_types_free(struct heap *heap);
struct refgc_type *refgc_type_for(struct heap *heap, enum refgc_contents contents, size_t bytes);

/* allocate.c */
void refgc_settle_allocation(struct mutator *thread);

/* runs.c */
bool refgc_runs_reserve(struct mutator *thread);
void refgc_runs_unmap(struct mutator *thread);
bool refgc_find_run(struct mutator *self, struct refgc_run *run);
void refgc_enter_block(struct mutator *self, struct refgc_run *run, struct block *block);
size_t refgc_unused_run_bytes(const struct mutator *thread);
void refgc_interrupt_runs(struct mutator *thread);
void refgc_retire_runs(struct mutator *thread);

/* objects.c */
typedef void object_visitor(struct heap *heap, void *object);
typedef void slot_visitor(struct heap *heap, void *holder, void **slot);
void *refgc_object_at(const struct heap *heap, const void *address);
void refgc_each_object(struct heap *heap, object_visitor *visit);
void refgc_each_slot(struct heap *heap, void *holder, slot_visitor *visit);
void refgc_each_slot_between(struct heap *heap, void *holder, const void *from, const void *to,
                             slot_visitor *visit);

/* mark.c */
void refgc_set_promotion_age(struct heap *heap, unsigned age);
void refgc_choose_shading(struct heap *heap);
void refgc_mark(struct heap *heap, void *value);
void refgc_mark_by(struct heap *heap, struct mutator *by, void *value);
void refgc_scan_slot(struct heap *heap, void *holder, void **slot);
void refgc_scan_object(struct heap *heap, void *object);
void refgc_scan_again(struct heap *heap, void *entry);

/* batch.c */
size_t refgc_scan_grey(struct heap *heap, size_t budget);

/* sweep.c */
void refgc_note_young_block(struct heap *heap, struct block *block);
void refgc_sweep_block(struct heap *heap, struct block *block);
void refgc_sweep_young(struct heap *heap);
void refgc_sweep_start(struct heap *heap);
void refgc_sweep_some(struct heap *heap, size_t budget);

/* remember.c */
bool refgc_edge_needs_record(struct heap *heap, void *child);
void refgc_remember_edge(struct heap *heap, struct mutator *by, void *holder, void **slot,
                         void *child);
void refgc_remember_holder(struct heap *heap, struct mutator *by, void *holder);
void refgc_scan_remembered(struct heap *heap);
void refgc_forget_remembered(struct heap *heap);

/* slot_log.c */
void refgc_slot_log_add(struct heap *heap, struct mutator *by, void **slot);
void refgc_slot_log_scan(struct heap *heap);
void refgc_slot_log_forget(struct heap *heap);

/* barrier/NAME.c, one to a library. It records old slots that refer to young objects; scans them
 * for a minor, keeping those that still do; and forgets them all for a major. */
extern const bool refgc_has_barrier;
void refgc_barrier_record(struct heap *heap, struct mutator *by, void *holder, void **slot);
void refgc_barrier_scan(struct heap *heap);
void refgc_barrier_forget(struct heap *heap);

/* unprotected.c */
void refgc_unprotected_remember(struct heap *heap, void *object);
void refgc_unprotected_mark_remembered(struct heap *heap);
void refgc_unprotected_rescan_marked(struct heap *heap);
void refgc_unprotected_forget(struct heap *heap);
void refgc_unprotected_drop_dead(struct heap *heap);

/* roots.c */
void refgc_mark_roots(struct heap *heap);

/* stacks.c */
bool refgc_find_main_stack(struct refgc_stack *stack, void *top);
void refgc_stacks_attach(struct mutator *self);
void refgc_stacks_detach(struct mutator *self);
void refgc_stacks_free(struct heap *heap);
void refgc_stacks_dirty_all(struct heap *heap);
void refgc_stacks_mark(struct heap *heap);
void refgc_stacks_await_owners(struct heap *heap);
void refgc_stacks_reset_orphans(struct heap *heap);
void refgc_stack_scan(struct heap *heap, struct refgc_stack *stack);

/* waiters.c */
void refgc_wait_for_key(struct heap *heap, struct waiter *waiter);
void refgc_mark_to_fixpoint(struct heap *heap);
void refgc_waiters_clear(struct heap *heap);

/* weak.c */
void refgc_weak_init(struct heap *heap);
void refgc_weak_scan(struct heap *heap, struct mutator *by, struct refgc_ephemeron *object);
void refgc_weak_await_keys(struct heap *heap);
void refgc_weak_clear_references(struct heap *heap);
void refgc_weak_clear_ephemerons(struct heap *heap);

/* finalize.c */
void refgc_finalizers_init(struct heap *heap);
void refgc_finalizers_free(struct heap *heap);
void refgc_finalizers_queue_dead(struct heap *heap, enum refgc_collection collection);
void refgc_finalizers_mark_pending(struct heap *heap);
bool refgc_finalizers_are_due(const struct mutator *self);

/* collect.c */
enum request { REQUEST_MINOR, REQUEST_MAJOR, REQUEST_START, REQUEST_STEP, REQUEST_FINISH };
struct refgc_outcome refgc_collect(struct mutator *self, enum request request, size_t budget);
void refgc_serve(struct heap *heap, enum request request, size_t budget);
void refgc_resume_and_finalize(struct mutator *self);

/* policy.c */

/* The room to allocate in that one live object earns, which follows what a major spends on it. */
static inline size_t marking_cost(const struct refgc_type *type, size_t bytes)
{
    bool is_leaf = type->tracing == TRACE_SLOTS && type->layout.slot_count == 0;
    return 8 + bytes / (is_leaf ? 4 : 2);
}

size_t refgc_policy_allowance(const struct heap *heap);
void refgc_policy_poll(struct heap *heap, size_t incoming_bytes);
void refgc_policy_marked(struct heap *heap, enum refgc_collection collection);
void refgc_policy_swept(struct heap *heap, enum refgc_collection collection);
void refgc_policy_forget_target(struct heap *heap);
void refgc_policy_schedule(struct heap *heap);

/* nursery.c */
void refgc_nursery_adapt(struct heap *heap, enum refgc_collection collection, size_t survivor_bytes,
                         size_t room_bytes);

/* external.c */
bool refgc_external_is_due(const struct heap *heap);
bool refgc_external_is_overdue(const struct heap *heap);
bool refgc_old_external_is_due(const struct heap *heap);

/* verify.c */
void refgc_verify_announce(struct heap *heap, void *holder, void *slot, void *child);
void refgc_verify_set_newest(struct mutator *self, void *object);
void refgc_verify_close_newest(struct mutator *self);
void refgc_verify_check(struct heap *heap);
void refgc_verify_snapshot(struct heap *heap);
void refgc_verify_free(struct heap *heap);

/* platform/NAME.c defines each public call in platform/entries.h. It pushes the callee-saved
 * registers and calls the function of that name plus `_entered`, adding their address. */
extern const size_t refgc_saved_register_bytes;
void *refgc_alloc_typed_slow_entered(struct refgc_heap *handle, struct refgc_type *type,
                                     uintptr_t entry);
void *refgc_alloc_sized_slow_entered(struct refgc_heap *handle, enum refgc_contents contents,
                                     size_t bytes, uintptr_t entry);
void refgc_fail_allocation_entered(struct refgc_heap *handle, size_t nth, uintptr_t entry);
struct refgc_outcome refgc_collect_minor_entered(struct refgc_heap *handle, uintptr_t entry);
struct refgc_outcome refgc_collect_major_entered(struct refgc_heap *handle, uintptr_t entry);
struct refgc_outcome refgc_start_major_entered(struct refgc_heap *handle, uintptr_t entry);
struct refgc_outcome refgc_step_entered(struct refgc_heap *handle, size_t budget, uintptr_t entry);
struct refgc_heap *refgc_stack_switch_entered(struct refgc_heap *handle, struct refgc_stack *to,
                                              void (*jump)(void *), void *argument,
                                              uintptr_t entry);
bool refgc_set_options_entered(struct refgc_heap *handle, const struct refgc_options *options,
                               uintptr_t entry);
bool refgc_verify_entered(struct refgc_heap *handle, struct refgc_missed_barrier *finding,
                          uintptr_t entry);
void refgc_poll_slow_entered(struct refgc_heap *handle, uintptr_t entry);
void refgc_block_entered(struct refgc_heap *handle, void (*function)(void *), void *argument,
                         uintptr_t entry);
void refgc_detach_entered(struct refgc_heap *handle, uintptr_t entry);

/* Each of those starts here, so that the thread's stack can be scanned until the call returns. */
static inline struct mutator *enter(struct refgc_heap *handle, uintptr_t entry)
{
    struct mutator *self = mutator_of(handle);
    if (self->activity != RUNNING)
        refgc_abort(
            "a handle was used inside refgc_block, after refgc_detach, or by another thread");
    self->entry = entry;
    return self;
}

#endif
