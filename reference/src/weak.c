/* Weak references and ephemerons. A weak reference does not keep its target. An ephemeron keeps
 * its value only while something else keeps its key. One struct serves both: a weak reference is
 * a key with no value.
 *
 * Whether a key is dead is known only when marking ends. So scanning one of these objects only
 * lists it, and the last pause decides (weak.order). Reading needs no barrier: what is read
 * lands in a root or passes the write barrier, and no pause can come in between. */
#include "internal.h"

/* Ends each list, so that a NULL link can mean "not listed". */
static struct refgc_ephemeron list_end;

static void push(struct refgc_ephemeron **list, struct refgc_ephemeron *object)
{
    object->next = *list;
    *list = object;
}

static struct refgc_ephemeron *pop(struct refgc_ephemeron **list)
{
    struct refgc_ephemeron *object = *list;
    if (object == &list_end)
        return NULL;
    *list = object->next;
    object->next = NULL;
    return object;
}

static void set_pair(const struct heap *heap, struct refgc_ephemeron *object, void *key,
                     void *value)
{
    __atomic_store_n(&object->waiter.key, key, __ATOMIC_RELEASE);
    if (is_ephemeron(heap, object))
        __atomic_store_n(&object->value, value, __ATOMIC_RELEASE);
}

void refgc_weak_init(struct heap *heap)
{
    heap->weak = (struct weak_lists){&list_end, &list_end, &list_end};
}

/* ---- During a collection -------------------------------------------------------------------- */

static void *value_of(const struct heap *heap, const struct refgc_ephemeron *object)
{
    return is_ephemeron(heap, object) ? refgc_ephemeron_value(object) : NULL;
}

static bool has_young_child(const struct heap *heap, const struct refgc_ephemeron *object)
{
    return is_young_reference(heap, refgc_ephemeron_key(object)) ||
           is_young_reference(heap, value_of(heap, object));
}

void refgc_weak_scan(struct heap *heap, struct mutator *by, struct refgc_ephemeron *object)
{
    if (!is_unmarked_reference(heap, object->waiter.key)) {
        refgc_mark_by(heap, by, value_of(heap, object));
        if (!has_young_child(heap, object))
            return; /* nothing to clear or remember, so the last pause need not see it */
    }
    if (!object->next)
        push(is_ephemeron(heap, object) ? &heap->weak.undecided_ephemerons : &heap->weak.references,
             object);
}

void refgc_weak_await_keys(struct heap *heap)
{
    for (struct refgc_ephemeron *object; (object = pop(&heap->weak.undecided_ephemerons));) {
        push(&heap->weak.ephemerons, object);
        if (is_unmarked_reference(heap, object->waiter.key))
            refgc_wait_for_key(heap, &object->waiter);
        else
            refgc_mark(heap, object->value);
    }
}

/* An old one is remembered whole, so that the next minor treats its young key as weak too. */
static void remember_if_needed(struct heap *heap, struct mutator *by,
                               struct refgc_ephemeron *object)
{
    if (has_state(heap, object, STATE_OLD) && has_young_child(heap, object))
        refgc_remember_holder(heap, by, object);
}

static void clear_dead(struct heap *heap, struct refgc_ephemeron **list)
{
    REQUIRE(heap, "weak.order", refgc_is_at_fixpoint(heap));
    for (struct refgc_ephemeron *object; (object = pop(list));) {
        if (is_unmarked_reference(heap, object->waiter.key))
            set_pair(heap, object, NULL, NULL);
        remember_if_needed(heap, NULL, object);
    }
}

void refgc_weak_clear_references(struct heap *heap)
{
    clear_dead(heap, &heap->weak.references);
}

void refgc_weak_clear_ephemerons(struct heap *heap)
{
    clear_dead(heap, &heap->weak.ephemerons);
}

/* ---- Public calls --------------------------------------------------------------------------- */

/* These objects have a barrier of their own, since the usual one would mark the key. During a
 * marking it takes the lock, for the lists. */
void refgc_ephemeron_set(struct refgc_heap *handle, struct refgc_ephemeron *ephemeron, void *key,
                         void *value)
{
    struct mutator *self = mutator_of(handle);
    struct heap *heap = self->heap;
    if (heap->phase != REFGC_MARKING) {
        set_pair(heap, ephemeron, key, value);
        remember_if_needed(heap, self, ephemeron);
        return;
    }
    lock_heap(heap);
    set_pair(heap, ephemeron, key, value);
    if (is_marked(heap, ephemeron))
        refgc_weak_scan(heap, self, ephemeron);
    unlock_heap(heap);
}

static void *create(struct refgc_heap *handle, struct refgc_type *type, void *key, void *value)
{
    struct refgc_ephemeron *object = refgc_alloc_typed(handle, type);
    if (object)
        set_pair(heap_of(handle), object, key, value);
    return object;
}

struct refgc_ephemeron *refgc_ephemeron_new(struct refgc_heap *handle, void *key, void *value)
{
    return create(handle, &heap_of(handle)->ephemeron_type, key, value);
}

void *refgc_ephemeron_key(const struct refgc_ephemeron *ephemeron)
{
    return __atomic_load_n(&ephemeron->waiter.key, __ATOMIC_ACQUIRE);
}

void *refgc_ephemeron_value(const struct refgc_ephemeron *ephemeron)
{
    return __atomic_load_n(&ephemeron->value, __ATOMIC_ACQUIRE);
}

struct refgc_weak *refgc_weak_new(struct refgc_heap *handle, void *target)
{
    return create(handle, &heap_of(handle)->weak_type, target, NULL);
}

void *refgc_weak_get(const struct refgc_weak *weak)
{
    return refgc_ephemeron_key((const struct refgc_ephemeron *)weak);
}

void refgc_weak_set(struct refgc_heap *handle, struct refgc_weak *weak, void *target)
{
    refgc_ephemeron_set(handle, (struct refgc_ephemeron *)weak, target, NULL);
}
