/* mruby has no hook for an object's death, so its heap slot is polled after each sweep. */
#include "runtime.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct allocator allocator;
static mrb_int polls;
static bool retries_while_sweeping; /* after a refusal, where some versions raise at once */
static size_t page_bytes;           /* of a heap page, once objects are watched */
static uint32_t watched_flag;       /* mruby clears it when it gives the slot to another object */

static bool refuses(size_t growth)
{
    if (allocator.may_fail_once && !allocator.may_run_out && !retries_while_sweeping &&
        mrb->gc.state == MRB_GC_STATE_SWEEP)
        return false;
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

/* Read as a value, this is a pointer to nowhere, so a use after the free fails on every run. */
static void spoil(void *block, size_t size)
{
    memset(block, 0xa8, MIN(size, 256));
    __asm__ volatile("" : : "r"(block) : "memory"); /* or the compiler drops it */
}

/* A freed heap page cannot be polled, and holding it back would hide the free from ASan. So its
 * objects are reported now. Any other block of about that size has none. */
static void release(void *block, size_t size)
{
    const size_t rounding = 4096; /* the most that malloc adds */
    if (page_bytes && size + rounding >= page_bytes && size <= page_bytes + rounding)
        for (size_t offset = 0; offset < size; offset += sizeof(void *))
            sc_address_reclaimed((uintptr_t)block + offset);
    if (block && !sc_is_benchmark())
        spoil(block, size);
    free(block);
    allocator.bytes -= size;
}

static void *reallocate(void *block, size_t size)
{
    static int white_at_refusal; /* it flips as a cycle starts */
    size_t old_size = malloc_usable_size(block);
    if (size == 0) {
        release(block, old_size);
        return NULL;
    }
    if (allocator.refused_last && mrb->gc.current_white_part != white_at_refusal)
        allocator.has_collected = true;
    if (size > old_size && refuses(size - old_size)) {
        if (allocator.refusals++ > 0 && allocator.refused_last)
            run_out();
        allocator.refused_last = true;
        white_at_refusal = mrb->gc.current_white_part;
        return NULL;
    }
    allocator.refused_last = false;
    block = realloc(block, size);
    allocator.bytes += block ? malloc_usable_size(block) - old_size : 0;
    return block;
}

#ifdef HAS_OPEN_ALLOCF
static void *reallocate_for_state(mrb_state *state, void *block, size_t size, void *unused)
{
    (void)state, (void)unused;
    return reallocate(block, size);
}

mrb_state *memory_open_state(void)
{
    return mrb_open_allocf(reallocate_for_state, NULL);
}
#else
/* An mruby without mrb_open_allocf() lets the program replace this function. */
void *mrb_basic_alloc_func(void *block, size_t size)
{
    return reallocate(block, size);
}

mrb_state *memory_open_state(void)
{
    return mrb_open();
}
#endif

static int note_flags(mrb_state *state, struct RBasic *object, void *used)
{
    (void)state;
    if (object->tt != MRB_TT_FREE && object->tt != MRB_TT_ENV) /* which is never watched */
        *(uint32_t *)used |= object->flags;
    return MRB_EACH_OBJ_OK;
}

/* The collector is disabled meanwhile, so nothing acts on the pretended phase. */
static bool try_refusal_while_sweeping(void)
{
    struct allocator before = allocator;
    mrb_gc_state state = mrb->gc.state;
    mrb->gc.disabled = allocator.may_fail_once = allocator.may_run_out = true;
    mrb->gc.state = MRB_GC_STATE_SWEEP;
    allocator.countdown = 1;
    void *block = mrb_malloc_simple(mrb, 1);
    mrb_free(mrb, block);
    mrb->gc.disabled = false;
    mrb->gc.state = state;
    allocator = before;
    return block != NULL;
}

void memory_start_watching(void)
{
    retries_while_sweeping = try_refusal_while_sweeping();
    /* Classes have their flags above these, and other types below. */
    const uint32_t spare = 1 << 16 | 1 << 15 | 1 << 14;
    uint32_t used = 0;
    mrb_objspace_each_objects(mrb, note_flags, &used);
    if (!(spare & ~used))
        sc_fatal("this mruby's objects have no spare flag, which the adapter needs to watch them");
    watched_flag = UINT32_C(1) << (31 - __builtin_clz(spare & ~used));
    page_bytes = sc_is_native() ? 0 : malloc_usable_size(mrb->gc.heaps);
}

void memory_watch(mrb_value object, sc_id id)
{
    mrb_basic_ptr(object)->flags |= watched_flag;
    sc_address_add((uintptr_t)mrb_ptr(object), id, 0);
}

static uintptr_t locate(uintptr_t address, void *note)
{
    (void)note;
    const struct RBasic *slot = (const struct RBasic *)address;
    return slot->tt != MRB_TT_FREE && slot->flags & watched_flag ? address : 0;
}

sc_id memory_id_of(mrb_value value)
{
    if (mrb_immediate_p(value))
        return UINT32_MAX;
    uintptr_t address = (uintptr_t)mrb_ptr(value);
    sc_id id = sc_address_id(address); /* first, since an unlisted one's page may be gone */
    return id != UINT32_MAX && locate(address, NULL) ? id : UINT32_MAX;
}

void memory_poll(void)
{
    polls++;
    sc_addresses_update(locate);
}

mrb_int memory_polls(void)
{
    return polls;
}

void memory_check_part(const void *object, const char *part)
{
    if (object && ((const struct RBasic *)object)->tt == MRB_TT_FREE)
        sc_crash("a live object refers to %s that was freed", part);
}
