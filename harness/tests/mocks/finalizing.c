/* The toy collector with finalizers that are handed their objects, and that it runs in one major
 * or, for chains, in several. */
#define sc_adapter_main starter_main
#include "starter/adapter.c" // NOLINT(bugprone-suspicious-include)
#undef sc_adapter_main

#include "base/array.h"

void sc_adapter_main(void);

enum { AT_ONCE, IN_TURN, DEADLOCK };
static unsigned way;

struct finalizer {
    struct toy_object *object;
    bool revives, is_due;
};
static SC_ARRAY(struct finalizer) finalizers;
static SC_ARRAY(struct toy_object *) revived;

static void mark_from(struct toy_heap *heap, struct toy_object **slots, size_t count)
{
    toy_mark(heap, slots, count);
    for (struct toy_object *object; (object = heap->gray);) {
        heap->gray = object->next_gray;
        toy_mark(heap, object->slots, TOY_SLOTS);
    }
}

static void run_finalizers(void)
{
    size_t kept = 0;
    SC_EACH (finalizer, &finalizers) {
        if (!finalizer->is_due) {
            finalizers.items[kept++] = *finalizer;
            continue;
        }
        for (volatile bool is_locked = way == DEADLOCK; is_locked;)
            continue;
        sc_finalized(finalizer->object->tag);
        if (finalizer->revives)
            sc_push(&revived, finalizer->object);
    }
    finalizers.count = kept;
}

static enum sc_collection collect_and_finalize(void *context, enum sc_request request)
{
    (void)request;
    struct toy_heap *heap = context;
    mark_from(heap, heap->roots, heap->root_count);
    mark_from(heap, revived.items, revived.count);
    SC_EACH (finalizer, &finalizers) {
        finalizer->is_due = !finalizer->object->is_marked;
        if (way == IN_TURN) /* what this one reaches then looks alive */
            mark_from(heap, &finalizer->object, 1);
    }
    SC_EACH (finalizer, &finalizers)
        mark_from(heap, &finalizer->object, 1);
    toy_sweep(heap, heap->young);
    heap->young = heap->old;
    heap->old = NULL;
    for (struct toy_object *object = heap->young; object; object = object->next)
        object->is_marked = false;
    run_finalizers();
    return SC_RAN_MAJOR;
}

static bool store_plainly(void *heap, const struct sc_store *request)
{
    (void)heap;
    registers[request->holder]->slots[request->slot] = registers[request->value];
    return true;
}

static void add_finalizer(void *heap, unsigned reg, sc_id id, bool revive)
{
    (void)heap, (void)id;
    sc_push(&finalizers, (struct finalizer){registers[reg], revive, false});
}

static sc_id take_revived(void *heap, unsigned to)
{
    (void)heap;
    registers[to] = revived.count ? revived.items[--revived.count] : NULL;
    return registers[to] ? registers[to]->tag : 0;
}

void sc_adapter_main(void)
{
    way = sc_option("way", (const char *[]){"at-once", "in-turn", "deadlock", NULL});
    const struct sc_shape shapes[] = {{"object",
                                       (uint32_t)sc_number_option("slots", TOY_SLOTS, 2, TOY_SLOTS),
                                       .flags = SC_FINALIZABLE},
                                      {0}};
    struct toy_heap heap = {.roots = registers, .root_count = SC_REGISTERS, .on_free = on_free};
    const struct sc_adapter adapter = {
        .name = "finalizing",
        .declares = SC_RECLAMATION | SC_RESURRECTION |
                    (sc_number_option("conservative", 0, 0, 1) ? SC_CONSERVATIVE : 0),
        .shapes = shapes,
        .allocate = allocate,
        .store = store_plainly,
        .load = load,
        .drop = drop,
        .collect = collect_and_finalize,
        .add_finalizer = add_finalizer,
        .take_revived = take_revived};
    sc_serve(&adapter, &heap);
}
