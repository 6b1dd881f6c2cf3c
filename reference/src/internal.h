/* What each file offers the others. */
#ifndef REFGC_INTERNAL_H
#define REFGC_INTERNAL_H

#include "heap.h"
#include "invariants.h"

/* heap.c */
void refgc_set_phase(struct refgc_heap *heap, enum refgc_phase phase);
bool refgc_vector_push(struct vector *vector, void *item);
_Noreturn void refgc_abort(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* arena.c */
bool refgc_arena_reserve(struct refgc_heap *heap, size_t bytes);
void refgc_arena_use_huge_pages(const struct arena *arena, bool use);
void refgc_arena_unmap(struct arena *arena);
struct block *refgc_arena_take(struct refgc_heap *heap, struct refgc_type *type, size_t cell_bytes);
void refgc_arena_free(struct refgc_heap *heap, struct block *first);
void refgc_arena_trim(struct refgc_heap *heap, size_t resident_bytes);
void refgc_work_list_clear(const struct refgc_heap *heap, struct work_list *list);

/* types.c */
void refgc_types_init(struct refgc_heap *heap);
void refgc_types_free(struct refgc_heap *heap);
struct refgc_type *refgc_type_for(struct refgc_heap *heap, enum refgc_contents contents,
                                  size_t bytes);

/* allocate.c */
void refgc_interrupt_runs(struct refgc_heap *heap);
void refgc_retire_runs(struct refgc_heap *heap);

/* objects.c */
typedef void object_visitor(struct refgc_heap *heap, void *object);
typedef void slot_visitor(struct refgc_heap *heap, void *holder, void **slot);
void refgc_each_object(struct refgc_heap *heap, object_visitor *visit);
void refgc_each_slot(struct refgc_heap *heap, void *holder, slot_visitor *visit);
void refgc_each_slot_between(struct refgc_heap *heap, void *holder, const void *from,
                             const void *to, slot_visitor *visit);

/* mark.c */
void refgc_set_promotion_age(struct refgc_heap *heap, unsigned age);
void refgc_mark(struct refgc_heap *heap, void *value);
void refgc_scan_slot(struct refgc_heap *heap, void *holder, void **slot);
void refgc_scan_object(struct refgc_heap *heap, void *object);
size_t refgc_scan_grey(struct refgc_heap *heap, size_t budget);

/* sweep.c */
void refgc_note_young_block(struct refgc_heap *heap, struct block *block);
void refgc_sweep_block(struct refgc_heap *heap, struct block *block);
void refgc_sweep_young(struct refgc_heap *heap);
void refgc_sweep_start(struct refgc_heap *heap);
void refgc_sweep_some(struct refgc_heap *heap, size_t budget);

/* remember.c */
bool refgc_edge_needs_record(struct refgc_heap *heap, void *child);
void refgc_remember_edge(struct refgc_heap *heap, void *holder, void **slot, void *child);
void refgc_remember_holder(struct refgc_heap *heap, void *holder);
void refgc_scan_remembered(struct refgc_heap *heap);
void refgc_forget_remembered(struct refgc_heap *heap);

/* barrier/NAME.c, one to a library. It records old slots that refer to young objects; scans them
 * for a minor, keeping those that still do; and forgets them all for a major. */
extern const bool refgc_has_barrier;
void refgc_barrier_record(struct refgc_heap *heap, void *holder, void **slot);
void refgc_barrier_scan(struct refgc_heap *heap);
void refgc_barrier_forget(struct refgc_heap *heap);

/* unprotected.c */
void refgc_unprotected_remember(struct refgc_heap *heap, void *object);
void refgc_unprotected_mark_remembered(struct refgc_heap *heap);
void refgc_unprotected_rescan_marked(struct refgc_heap *heap);
void refgc_unprotected_forget(struct refgc_heap *heap);
void refgc_unprotected_drop_dead(struct refgc_heap *heap);

/* roots.c */
void refgc_mark_roots(struct refgc_heap *heap);

/* stacks.c */
bool refgc_stacks_init(struct refgc_heap *heap, void *top);
void refgc_stacks_free(struct refgc_heap *heap);
void refgc_stacks_dirty_all(struct refgc_heap *heap);
void refgc_stacks_mark(struct refgc_heap *heap);
void refgc_stacks_await_owners(struct refgc_heap *heap);
void refgc_stacks_reset_orphans(struct refgc_heap *heap);
void refgc_stack_scan(struct refgc_heap *heap, struct refgc_stack *stack);

/* waiters.c */
void refgc_wait_for_key(struct refgc_heap *heap, struct waiter *waiter);
void refgc_mark_to_fixpoint(struct refgc_heap *heap);
void refgc_waiters_clear(struct refgc_heap *heap);

/* weak.c */
void refgc_weak_init(struct refgc_heap *heap);
void refgc_weak_scan(struct refgc_heap *heap, struct refgc_ephemeron *object);
void refgc_weak_await_keys(struct refgc_heap *heap);
void refgc_weak_clear_references(struct refgc_heap *heap);
void refgc_weak_clear_ephemerons(struct refgc_heap *heap);

/* finalize.c */
void refgc_finalizers_init(struct refgc_heap *heap);
void refgc_finalizers_free(struct refgc_heap *heap);
void refgc_finalizers_queue_dead(struct refgc_heap *heap, enum refgc_collection collection);
void refgc_finalizers_mark_pending(struct refgc_heap *heap);

/* collect.c */
enum request { REQUEST_MINOR, REQUEST_MAJOR, REQUEST_START, REQUEST_STEP, REQUEST_FINISH };
struct refgc_outcome refgc_collect(struct refgc_heap *heap, enum request request, size_t budget);

/* policy.c */
void refgc_policy_poll(struct refgc_heap *heap, size_t incoming_bytes);
void refgc_policy_marked(struct refgc_heap *heap, enum refgc_collection collection);
void refgc_policy_swept(struct refgc_heap *heap, enum refgc_collection collection);
void refgc_policy_forget_target(struct refgc_heap *heap);
void refgc_policy_schedule(struct refgc_heap *heap);

/* verify.c */
void refgc_verify_announce(struct refgc_heap *heap, void *holder, void *slot, void *child);
void refgc_verify_set_newest(struct refgc_heap *heap, void *object);
void refgc_verify_check(struct refgc_heap *heap);
void refgc_verify_snapshot(struct refgc_heap *heap);
void refgc_verify_free(struct verifier *verifier);

/* platform/NAME.c defines each public call in platform/entries.h. It pushes the callee-saved
 * registers and calls the function of that name plus `_entered`, adding their address. */
extern const size_t refgc_saved_register_bytes;
void *refgc_alloc_typed_slow_entered(struct refgc_heap *heap, struct refgc_type *type,
                                     uintptr_t entry);
void *refgc_alloc_sized_slow_entered(struct refgc_heap *heap, enum refgc_contents contents,
                                     size_t bytes, uintptr_t entry);
struct refgc_outcome refgc_collect_minor_entered(struct refgc_heap *heap, uintptr_t entry);
struct refgc_outcome refgc_collect_major_entered(struct refgc_heap *heap, uintptr_t entry);
struct refgc_outcome refgc_start_major_entered(struct refgc_heap *heap, uintptr_t entry);
struct refgc_outcome refgc_step_entered(struct refgc_heap *heap, size_t budget, uintptr_t entry);
void refgc_stack_switch_entered(struct refgc_heap *heap, struct refgc_stack *to,
                                void (*jump)(void *), void *argument, uintptr_t entry);

#endif
