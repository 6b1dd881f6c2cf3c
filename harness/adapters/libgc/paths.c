/* Each way to write a reference that libgc has. Its barrier does something in manual mode only. */
#include "adapter.h"

#include <gc/gc_inline.h>

void sc_libgc_announce(const struct sc_write *write)
{
    GC_end_stubborn_change(write->holder);
}

void sc_libgc_dirty(void *cell)
{
    volatile char *first_byte = cell;
    *first_byte = *first_byte; /* all that page protection can see */
    GC_end_stubborn_change(cell);
}

static bool store_and_dirty(const struct sc_write *write)
{
    GC_ptr_store_and_dirty(write->slots, write->value);
    return true;
}

static bool dirty_owner(const struct sc_write *write)
{
    sc_write_raw(write);
    sc_libgc_dirty(write->holder);
    return true;
}

/* Registering a link again points it at the new object, and cannot fail half-way. */
static bool set_link(const struct sc_write *write, int (*add)(void **link, const void *object),
                     int (*drop)(void **link))
{
    if (!write->value)
        drop(write->slots);
    else if (add(write->slots, write->value) == GC_NO_MEMORY)
        return false;
    return sc_write_raw(write);
}

static bool short_link(const struct sc_write *write)
{
    return set_link(write, GC_general_register_disappearing_link, GC_unregister_disappearing_link);
}

static bool long_link(const struct sc_write *write)
{
    return set_link(write, GC_register_long_link, GC_unregister_long_link);
}

/* libgc aborts if it has no room for a first link's table, where later it would return an error. */
void sc_libgc_make_link_tables(void)
{
    void *link, *object = GC_generic_malloc(1, GC_I_PTRFREE);
    struct sc_write linking = {.slots = &link, .value = object}, unlinking = {.slots = &link};
    if (!object || !short_link(&linking) || !short_link(&unlinking) || !long_link(&linking) ||
        !long_link(&unlinking))
        sc_fatal("libgc cannot register a link");
}

#define INLINE "plain large thread-local typed"

const struct sc_way sc_libgc_ways[] = {
    {{"store-and-dirty", SC_SET, .shapes = INLINE}, store_and_dirty},
    {{"dirty-after", SC_SET, .shapes = INLINE}, sc_write_then_announce},
    {{"dirty-before", SC_SET, .shapes = INLINE}, sc_announce_then_write},
    {{"copy", SC_COPY, .shapes = INLINE}, sc_write_then_announce},
    {{"fill", SC_FILL, .shapes = INLINE}, sc_write_then_announce},
    {{"raw", SC_SET, INLINE, .flags = SC_NO_BARRIER}, sc_write_raw},
    {{"outside-store", SC_SET, .shapes = "mark-proc"}, dirty_owner},
    {{"outside-copy", SC_COPY, .shapes = "mark-proc"}, dirty_owner},
    {{"outside-fill", SC_FILL, .shapes = "mark-proc"}, dirty_owner},
    {{"append", SC_APPEND, .shapes = "mark-proc"}, dirty_owner},
    {{"insert", SC_INSERT, .shapes = "mark-proc"}, dirty_owner},
    {{"remove", SC_REMOVE, .shapes = "mark-proc"}, NULL},
    {{"resize", SC_RESIZE, .shapes = "mark-proc"}, NULL},
    {{"concat", SC_CONCAT, .shapes = "mark-proc"}, dirty_owner},
    {{"replace", SC_REPLACE, .shapes = "mark-proc"}, dirty_owner},
    {{"disappearing-link", SC_SET, .shapes = "links"}, short_link},
    {{"long-link", SC_SET, .shapes = "long-links"}, long_link},
    {.path = {0}},
};
