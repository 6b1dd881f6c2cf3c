/* Weak references and ephemerons. A weak reference does not keep its target. An ephemeron keeps
 * its value only while something else keeps its key. One struct serves both: a weak reference is
 * a key with no value.
 *
 * Whether a key is dead is known only when marking ends. So scanning one of these objects only
 * lists it, and the last pause decides (weak.order). Reading needs no barrier: what is read
 * lands in a root or passes the write barrier. */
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

void refgc_weak_init(struct refgc_heap *heap)
{
    heap->weak = (struct weak_lists){&list_end, &list_end, &list_end};
}

/* ---- During a collection -------------------------------------------------------------------- */

static bool has_young_child(const struct refgc_heap *heap, const struct refgc_ephemeron *object)
{
    return is_young_reference(heap, object->waiter.key) || is_young_reference(heap, object->value);
}

void refgc_weak_scan(struct refgc_heap *heap, struct refgc_ephemeron *object)
{
    if (!is_unmarked_reference(heap, object->waiter.key)) {
        refgc_mark(heap, object->value);
        if (!has_young_child(heap, object))
            return; /* nothing to clear or remember, so the last pause need not see it */
    }
    bool is_ephemeron = block_of(heap, object)->tracing == TRACE_EPHEMERON;
    if (!object->next)
        push(is_ephemeron ? &heap->weak.undecided_ephemerons : &heap->weak.references, object);
}

void refgc_weak_await_keys(struct refgc_heap *heap)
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
static void remember_if_needed(struct refgc_heap *heap, struct refgc_ephemeron *object)
{
    if (has_state(heap, object, STATE_OLD) && has_young_child(heap, object))
        refgc_remember_holder(heap, object);
}

static void clear_dead(struct refgc_heap *heap, struct refgc_ephemeron **list)
{
    REQUIRE(heap, "weak.order", refgc_is_at_fixpoint(heap));
    for (struct refgc_ephemeron *object; (object = pop(list));) {
        if (is_unmarked_reference(heap, object->waiter.key))
            object->waiter.key = object->value = NULL;
        remember_if_needed(heap, object);
    }
}

void refgc_weak_clear_references(struct refgc_heap *heap)
{
    clear_dead(heap, &heap->weak.references);
}

void refgc_weak_clear_ephemerons(struct refgc_heap *heap)
{
    clear_dead(heap, &heap->weak.ephemerons);
}

/* ---- Public calls --------------------------------------------------------------------------- */

/* These objects have a barrier of their own, since the usual one would mark the key. */
void refgc_ephemeron_set(struct refgc_heap *heap, struct refgc_ephemeron *ephemeron, void *key,
                         void *value)
{
    ephemeron->waiter.key = key;
    ephemeron->value = value;
    if (heap->phase != REFGC_MARKING)
        remember_if_needed(heap, ephemeron);
    else if (is_marked(heap, ephemeron))
        refgc_weak_scan(heap, ephemeron);
}

static void *create(struct refgc_heap *heap, struct refgc_type *type, void *key, void *value)
{
    struct refgc_ephemeron *object = refgc_alloc_typed(heap, type);
    if (object)
        *object = (struct refgc_ephemeron){.waiter.key = key, .value = value};
    return object;
}

struct refgc_ephemeron *refgc_ephemeron_new(struct refgc_heap *heap, void *key, void *value)
{
    return create(heap, &heap->ephemeron_type, key, value);
}

void *refgc_ephemeron_key(const struct refgc_ephemeron *ephemeron)
{
    return ephemeron->waiter.key;
}

void *refgc_ephemeron_value(const struct refgc_ephemeron *ephemeron)
{
    return ephemeron->value;
}

struct refgc_weak *refgc_weak_new(struct refgc_heap *heap, void *target)
{
    return create(heap, &heap->weak_type, target, NULL);
}

void *refgc_weak_get(const struct refgc_weak *weak)
{
    return refgc_ephemeron_key((const struct refgc_ephemeron *)weak);
}

void refgc_weak_set(struct refgc_heap *heap, struct refgc_weak *weak, void *target)
{
    refgc_ephemeron_set(heap, (struct refgc_ephemeron *)weak, target, NULL);
}
