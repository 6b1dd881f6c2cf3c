/* Each way to write a reference that refgc has. */
#include "adapter.h"

void sc_refgc_announce(const struct sc_write *write)
{
    if (sc_kind_of(write->holder)->layout == SC_ANNEXED)
        refgc_barrier_foreign(sc_refgc_heap, write->holder, write->value);
    else
        refgc_barrier(sc_refgc_heap, write->holder, write->slots, write->value);
}

static bool store(const struct sc_write *write)
{
    refgc_store(sc_refgc_heap, write->holder, write->slots, write->value);
    return true;
}

static bool barrier_range(const struct sc_write *write)
{
    sc_write_raw(write);
    refgc_barrier_range(sc_refgc_heap, write->holder, write->slots, write->count);
    return true;
}

static bool copy(const struct sc_write *write)
{
    refgc_copy(sc_refgc_heap, write->holder, write->slots, write->from, write->count);
    return true;
}

static bool fill(const struct sc_write *write)
{
    refgc_fill(sc_refgc_heap, write->holder, write->slots, write->value, write->count);
    return true;
}

/* As `map` does, which asks the program for each value. */
static bool fill_by_callback(const struct sc_write *write)
{
    for (size_t i = 0; i < write->count; i++) {
        sc_may_collect();
        refgc_fill(sc_refgc_heap, write->holder, write->slots + i, write->value, 1);
    }
    return true;
}

static bool raw(const struct sc_write *write)
{
    if (!refgc_is_unprotected(sc_refgc_heap, write->holder))
        sc_refgc_stop_checking();
    return sc_write_raw(write);
}

static bool replace_wrapped(const struct sc_write *write, void *fresh)
{
    if (fresh)
        refgc_store(sc_refgc_heap, write->holder, write->slots, fresh);
    return fresh != NULL;
}

static bool weak_set(const struct sc_write *write)
{
    refgc_weak_set(sc_refgc_heap, *write->slots, write->value);
    return true;
}

static bool weak_new(const struct sc_write *write)
{
    sc_may_collect();
    return replace_wrapped(write, refgc_weak_new(sc_refgc_heap, write->value));
}

static bool ephemeron_set(const struct sc_write *write)
{
    refgc_ephemeron_set(sc_refgc_heap, *write->slots, write->key, write->value);
    return true;
}

static bool ephemeron_new(const struct sc_write *write)
{
    sc_may_collect();
    return replace_wrapped(write, refgc_ephemeron_new(sc_refgc_heap, write->key, write->value));
}

#define INLINE "plain large typed unprotected"
#define STRONG INLINE " foreign"

const struct sc_way sc_refgc_ways[] = {
    {{"store", SC_SET, INLINE, .flags = SC_CONCURRENT}, store},
    {{"barrier-after", SC_SET, STRONG, .flags = SC_CONCURRENT}, sc_write_then_announce},
    {{"barrier-before", SC_SET, STRONG, .flags = SC_CONCURRENT}, sc_announce_then_write},
    {{"range", SC_COPY, .shapes = STRONG}, barrier_range},
    {{"copy", SC_COPY, .shapes = STRONG}, copy},
    {{"move", SC_COPY, STRONG, .flags = SC_WITHIN}, copy},
    {{"fill", SC_FILL, .shapes = STRONG}, fill},
    {{"fill-by-callback", SC_FILL, .shapes = STRONG}, fill_by_callback},
    {{"raw", SC_SET, STRONG, .flags = SC_NO_BARRIER}, raw},
    {{"append", SC_APPEND, .shapes = "foreign"}, sc_write_then_announce},
    {{"insert", SC_INSERT, .shapes = "foreign"}, sc_announce_then_write},
    {{"remove", SC_REMOVE, .shapes = "foreign"}, NULL},
    {{"resize", SC_RESIZE, .shapes = "foreign"}, NULL},
    {{"concat", SC_CONCAT, .shapes = "foreign"}, copy},
    {{"replace", SC_REPLACE, .shapes = "foreign"}, barrier_range},
    {{"weak-set", SC_SET, "weak", .flags = SC_CONCURRENT}, weak_set},
    {{"weak-new", SC_SET, "weak", .flags = SC_CONCURRENT}, weak_new},
    {{"ephemeron-set", SC_PAIR, .slot = "key"}, ephemeron_set},
    {{"ephemeron-new", SC_PAIR, .slot = "key"}, ephemeron_new},
    {.path = {0}},
};
