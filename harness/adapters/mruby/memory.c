/* mruby has no hook for an object's death, so its heap slot is polled after each sweep. */
#include "runtime.h"

#include <malloc.h>
#include <stdlib.h>

/* No type uses this flag, and mruby clears it when it gives the slot to another object. */
enum { WATCHED_FLAG = 1 << 16 };

struct allocator allocator;
static void *freed_blocks; /* a list; one may be a heap page that has yet to be polled */

static bool refuses(size_t growth)
{
    return (allocator.may_fail_once && allocator.countdown && --allocator.countdown == 0) ||
           (allocator.may_run_out && allocator.limit &&
            allocator.bytes + growth > allocator.empty_bytes + allocator.limit);
}

/* The retry after an emergency collection has failed too. mruby's error handling is spared. */
static void run_out(void)
{
    if (sc_is_native())
        sc_out_of_memory();
    allocator.may_fail_once = allocator.may_run_out = false;
}

void *memory_reallocate(mrb_state *state, void *block, size_t size, void *unused)
{
    static bool refused_last;
    (void)state, (void)unused;
    size_t old_size = malloc_usable_size(block);
    if (size == 0) {
        if (sc_is_native()) {
            free(block);
        } else if (block) {
            *(void **)block = freed_blocks;
            freed_blocks = block;
        }
        allocator.bytes -= old_size;
        return NULL;
    }
    if (size > old_size && refuses(size - old_size)) {
        if (allocator.refusals++ > 0 && refused_last)
            run_out();
        refused_last = true;
        return NULL;
    }
    refused_last = false;
    block = realloc(block, size < sizeof block ? sizeof block : size);
    allocator.bytes += block ? malloc_usable_size(block) - old_size : 0;
    return block;
}

void memory_watch(mrb_value object, sc_id id)
{
    mrb_basic_ptr(object)->flags |= WATCHED_FLAG;
    sc_address_add((uintptr_t)mrb_ptr(object), id, 0);
}

static uintptr_t locate(uintptr_t address, void *note)
{
    (void)note;
    const struct RBasic *slot = (const struct RBasic *)address;
    return slot->tt != MRB_TT_FREE && slot->flags & WATCHED_FLAG ? address : 0;
}

sc_id memory_id_of(mrb_value value)
{
    if (mrb_immediate_p(value))
        return UINT32_MAX;
    uintptr_t address = (uintptr_t)mrb_ptr(value);
    sc_id id = sc_address_id(address); /* first, since an unlisted one's page may be gone */
    return id != UINT32_MAX && locate(address, NULL) ? id : UINT32_MAX;
}

void memory_settle(bool has_swept)
{
    if (has_swept)
        sc_addresses_update(locate);
    while (freed_blocks) {
        void *block = freed_blocks;
        freed_blocks = *(void **)block;
        free(block);
    }
}
