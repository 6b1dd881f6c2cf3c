/* Each way to write a reference that libgc has. Its barrier does something in manual mode only. */
#include "adapter.h"

#include "adapters/support/common.h"

#include <errno.h>
#include <fcntl.h>
#include <gc/gc_inline.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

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

static void announce_then_write(void *write)
{
    sc_announce_then_write(write);
}

/* Another thread's step between the two would use the announcement up. */
static bool dirty_before(const struct sc_write *write)
{
    sc_libgc_call_locked(announce_then_write, (void *)write);
    return true;
}

static void write_then_dirty(void *argument)
{
    const struct sc_write *write = argument;
    if (sc_kind_of(write->holder)->layout == SC_ANNEXED)
        dirty_owner(write);
    else
        sc_write_then_announce(write);
}

/* libgc wants a stored reference to stay reachable until it is announced. A copy inside one holder
 * cannot see to that, since it may overwrite the original. */
static bool copy(const struct sc_write *write)
{
    sc_libgc_call_locked(write_then_dirty, (void *)write);
    return true;
}

/* Has the kernel write the slot. If its page is protected, that brings an error and no signal. */
static bool read_from_pipe(const struct sc_write *store)
{
    static int ends[2] = {-1, -1};
    static pthread_mutex_t pipe_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&pipe_lock);
    if ((ends[0] < 0 && pipe2(ends, O_CLOEXEC) != 0) ||
        write(ends[1], &store->value, sizeof store->value) < 0)
        sc_fatal("cannot write to a pipe: %s", strerror(errno));
    if (read(ends[0], store->slots, sizeof *store->slots) < 0)
        sc_crash("read() into an object that libgc should not protect: %s", strerror(errno));
    pthread_mutex_unlock(&pipe_lock);
    return true;
}

static bool read_then_announce(const struct sc_write *write)
{
    read_from_pipe(write);
    sc_libgc_announce(write);
    return true;
}

/* Registering a link again points it at the new object, and cannot fail half-way. */
static bool register_link(const struct sc_write *write, int (*add)(void **link, const void *object),
                          int (*drop)(void **link))
{
    if (write->value)
        return add(write->slots, write->value) != GC_NO_MEMORY;
    drop(write->slots);
    return true;
}

static bool register_short_link(const struct sc_write *write)
{
    return register_link(write, GC_general_register_disappearing_link,
                         GC_unregister_disappearing_link);
}

static bool read_link(const struct sc_write *write)
{
    return register_short_link(write) && read_from_pipe(write);
}

static bool short_link(const struct sc_write *write)
{
    return register_short_link(write) && sc_write_raw(write);
}

static bool long_link(const struct sc_write *write)
{
    return register_link(write, GC_register_long_link, GC_unregister_long_link) &&
           sc_write_raw(write);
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

struct sc_way sc_libgc_ways[] = {
    {{"store-and-dirty", SC_SET, INLINE, .flags = SC_CONCURRENT}, store_and_dirty},
    {{"dirty-after", SC_SET, INLINE, .flags = SC_CONCURRENT}, sc_write_then_announce},
    {{"dirty-before", SC_SET, INLINE, .flags = SC_CONCURRENT}, dirty_before},
    {{"copy", SC_COPY, .shapes = INLINE}, copy},
    {{"fill", SC_FILL, .shapes = INLINE}, sc_write_then_announce},
    {{"raw", SC_SET, INLINE, .flags = SC_NO_BARRIER}, sc_write_raw},
    {{"outside-store", SC_SET, "mark-proc", .flags = SC_CONCURRENT}, dirty_owner},
    {{"outside-copy", SC_COPY, .shapes = "mark-proc"}, copy},
    {{"outside-fill", SC_FILL, .shapes = "mark-proc"}, dirty_owner},
    {{"append", SC_APPEND, .shapes = "mark-proc"}, dirty_owner},
    {{"insert", SC_INSERT, .shapes = "mark-proc"}, dirty_owner},
    {{"remove", SC_REMOVE, .shapes = "mark-proc"}, NULL},
    {{"resize", SC_RESIZE, .shapes = "mark-proc"}, NULL},
    {{"concat", SC_CONCAT, .shapes = "mark-proc"}, dirty_owner},
    {{"replace", SC_REPLACE, .shapes = "mark-proc"}, dirty_owner},
    {{"disappearing-link", SC_SET, "links", .flags = SC_CONCURRENT}, short_link},
    {{"long-link", SC_SET, "long-links", .flags = SC_CONCURRENT}, long_link},
    /* These two come last, so that the list can end before either. Links are pointer-free. */
    {{"read-link", SC_SET, .shapes = "links"}, read_link},
    {{"read", SC_SET, .shapes = INLINE}, read_then_announce},
    {.path = {0}},
};

void sc_libgc_spare_protected_pages(int protects)
{
    struct sc_way *end = &sc_libgc_ways[SC_COUNT(sc_libgc_ways) - 1];
    if (protects & GC_PROTECTS_POINTER_HEAP)
        end[-1].path.name = NULL;
    if (protects & GC_PROTECTS_PTRFREE_HEAP)
        end[-2].path.name = NULL;
}
