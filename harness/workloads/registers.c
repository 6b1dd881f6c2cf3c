/* Runs a workload through the adapter's calls. */
#include "workloads/benchmark.h"
#include "workloads/heap.h"

#include <sys/param.h>

/* How objects with so many slots are made. One too wide for every shape becomes a tree, each of
 * whose elements stands for `span` slots. */
struct plan {
    uint32_t slots, span, elements;
    unsigned shape;
    int path, raw_path, copy_path;
};

uint64_t sc_free_handles = ~UINT64_C(1);

sc_heap sc_heap_of(void *context)
{
    return context;
}

static struct sc_form numbered(uint32_t slots)
{
    return (struct sc_form){slots, true};
}

int sc_first_shape(uint32_t wanted, uint32_t unwanted)
{
    for (unsigned shape = 0; shape < sc_offer_count(sc_benchmark.offer, SC_SHAPE_NAMES); shape++)
        if ((sc_benchmark.offer->shapes[shape].traits & (wanted | unwanted)) == wanted)
            return (int)shape;
    return -1;
}

/* The first shape is the plainest, so it serves wherever it can. */
static unsigned shape_for(uint32_t slots)
{
    for (unsigned index = 0; index < sc_offer_count(sc_benchmark.offer, SC_SHAPE_NAMES); index++) {
        const struct sc_offer_shape *shape = &sc_benchmark.offer->shapes[index];
        if (slots <= shape->max_elements && !shape->max_objects &&
            (index == 0 || (shape->traits & SC_SEQUENCE && shape->min_elements <= slots)))
            return index;
    }
    return 0;
}

static struct plan make_plan(uint32_t slots)
{
    struct plan plan = {.slots = slots, .span = 1, .shape = shape_for(slots)};
    const struct sc_offer_shape *shape = &sc_benchmark.offer->shapes[plan.shape];
    plan.path = sc_find_setter(sc_benchmark.offer, plan.shape, 0);
    if (plan.path < 0 || shape->max_elements < 2)
        sc_skip_workload("the adapter's first shape is not a plain holder");
    while (howmany(slots, plan.span) > shape->max_elements)
        plan.span *= shape->max_elements;
    plan.elements = MAX(howmany(slots, plan.span), shape->min_elements);
    struct sc_path_query copy = {SC_COPY, .mask = UINT32_MAX};
    plan.raw_path = sc_find_raw_path(sc_benchmark.offer, plan.shape, 0);
    plan.copy_path = plan.span == 1 ? sc_find_path(sc_benchmark.offer, plan.shape, 0, copy) : -1;
    return plan;
}

/* By value, since the next look-up may take its place in the cache. */
static inline struct plan plan_for(uint32_t slots)
{
    enum { CACHED = 61 };
    static struct plan cache[CACHED];
    struct plan *plan = &cache[slots % CACHED];
    if (plan->slots != slots || !plan->span)
        *plan = make_plan(slots);
    return *plan;
}

bool sc_heap_offers(sc_heap heap, struct sc_form form, enum sc_heap_feature feature)
{
    (void)heap;
    struct plan plan = plan_for(form.slots);
    if (feature == SC_HEAP_ONE_OBJECT)
        return plan.span == 1;
    return (feature == SC_HEAP_RAW_STORES ? plan.raw_path : plan.copy_path) >= 0;
}

void sc_heap_release(sc_heap heap, sc_ref object)
{
    if (object != SC_NO_REF) {
        sc_benchmark.adapter->drop(heap, object);
        sc_return_handle(object);
    }
}

/* A major each time that as much has been allocated as the workload has ever needed. */
static void pace(uint64_t bytes)
{
    enum { LEAST_INTERVAL = 4 << 20 };
    static uint64_t allocated, due = LEAST_INTERVAL;
    if ((allocated += bytes) < due)
        return;
    sc_request(SC_COLLECT_MAJOR);
    uint64_t live = sc_benchmark.peak_live_bytes ? sc_benchmark.peak_live_bytes : allocated;
    due = allocated + MAX(live, LEAST_INTERVAL);
}

sc_ref sc_register_allocate(unsigned shape, uint32_t elements, uint32_t bytes, uint32_t number)
{
    if (sc_benchmark.is_paced)
        pace((elements + UINT64_C(1)) * sizeof(void *) + bytes);
    struct sc_allocation allocation = {sc_claim_handle(), number ? number : SC_FILLER_ID, shape,
                                       elements, bytes};
    if (!sc_benchmark.adapter->allocate(sc_benchmark.context, &allocation))
        sc_out_of_memory();
    return allocation.to;
}

sc_ref sc_register_new_shaped(unsigned shape, uint32_t number)
{
    return sc_register_allocate(shape, sc_benchmark.offer->shapes[shape].min_elements, 0, number);
}

static void store(const struct plan *plan, int path, struct sc_store request)
{
    request.path = (unsigned)path;
    request.shape = plan->shape;
    request.size = plan->elements;
    request = sc_store_for_adapter(sc_benchmark.offer, request);
    if (!sc_benchmark.adapter->store(sc_benchmark.context, &request))
        sc_out_of_memory();
}

static void store_element(const struct plan *plan, int path, sc_ref holder, uint32_t element,
                          sc_ref value)
{
    store(plan, path,
          (struct sc_store){.holder = holder, .slot = (int32_t)element, .value = value});
}

static sc_ref load_element(const struct plan *plan, sc_ref holder, uint32_t element)
{
    struct sc_load load = {sc_claim_handle(), holder, plan->shape, (int32_t)element,
                           .path = SC_PLAIN_LOAD};
    if (sc_benchmark.adapter->load(sc_benchmark.context, &load))
        return load.to;
    sc_return_handle(load.to);
    return SC_NO_REF;
}

static sc_ref load_part(const struct plan *plan, sc_ref holder, uint32_t slot)
{
    sc_ref part = load_element(plan, holder, slot / plan->span);
    sc_verify_answer(part != SC_NO_REF, "a part of a wide object has gone");
    return part;
}

sc_ref sc_heap_new(sc_heap heap, struct sc_form form, uint32_t number)
{
    struct plan plan = plan_for(form.slots);
    sc_ref object =
        sc_register_allocate(plan.shape, plan.elements, 0, form.is_numbered ? number : 0);
    for (uint32_t element = 0; plan.span > 1 && element * plan.span < form.slots; element++) {
        sc_ref part = sc_heap_new(heap, numbered(plan.span), 0);
        store_element(&plan, plan.path, object, element, part);
        sc_heap_release(heap, part);
    }
    return object;
}

sc_ref sc_heap_get(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot)
{
    struct plan plan = plan_for(form.slots);
    if (plan.span == 1)
        return load_element(&plan, holder, slot);
    return sc_heap_follow(heap, load_part(&plan, holder, slot), numbered(plan.span),
                          slot % plan.span);
}

static void set(sc_heap heap, sc_ref holder, uint32_t slots, uint32_t slot, sc_ref value,
                bool is_raw)
{
    struct plan plan = plan_for(slots);
    if (plan.span == 1) {
        store_element(&plan, is_raw ? plan.raw_path : plan.path, holder, slot, value);
        return;
    }
    sc_ref part = load_part(&plan, holder, slot);
    set(heap, part, plan.span, slot % plan.span, value, is_raw);
    sc_heap_release(heap, part);
}

void sc_heap_set(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot, sc_ref value)
{
    set(heap, holder, form.slots, slot, value, false);
}

void sc_heap_init(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot, sc_ref value)
{
    set(heap, holder, form.slots, slot, value, false);
}

void sc_heap_set_raw(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot, sc_ref value)
{
    set(heap, holder, form.slots, slot, value, true);
}

void sc_heap_copy(sc_heap heap, sc_ref holder, struct sc_form form, sc_ref source, uint32_t first,
                  uint32_t count)
{
    (void)heap;
    struct plan plan = plan_for(form.slots);
    store(&plan, plan.copy_path,
          (struct sc_store){.holder = holder,
                            .slot = (int32_t)first,
                            .source = source,
                            .from = first,
                            .count = count});
}

uint32_t sc_register_id(sc_ref object, unsigned shape)
{
    return sc_benchmark.adapter->load(
        sc_benchmark.context,
        &(struct sc_load){object, object, shape, SC_SELF, .path = SC_PLAIN_LOAD});
}

uint32_t sc_heap_number(sc_heap heap, sc_ref object, struct sc_form form)
{
    (void)heap;
    return sc_register_id(object, plan_for(form.slots).shape);
}

static int payload_shape(void)
{
    static int shape = -2;
    if (shape == -2)
        shape = sc_first_shape(SC_PAYLOAD, 0);
    return shape;
}

/* Where no shape carries bytes, as many bytes of empty slots stand in for them. */
sc_ref sc_heap_new_bytes(sc_heap heap, uint32_t bytes, uint32_t number)
{
    int shape = payload_shape();
    if (shape < 0)
        return sc_heap_new(heap, numbered(howmany(bytes, sizeof(void *))), number);
    return sc_register_allocate((unsigned)shape, sc_benchmark.offer->shapes[shape].min_elements,
                                bytes, number);
}

bool sc_heap_bytes_intact(sc_heap heap, sc_ref object, uint32_t bytes, uint32_t number)
{
    int shape = payload_shape();
    if (shape < 0)
        return sc_heap_number(heap, object, numbered(howmany(bytes, sizeof(void *)))) == number;
    return sc_benchmark.adapter->payload_intact
               ? sc_benchmark.adapter->payload_intact(sc_benchmark.context, object, number, bytes)
               : sc_register_id(object, (unsigned)shape) == number;
}
