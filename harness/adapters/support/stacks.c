/* Memory for coroutines' stacks: mapped, malloc'd, or carved from the machine stack. */
#include "internal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CARVINGS = SC_UNGUARDED_CARVINGS + SC_GUARDED_CARVINGS,
    MALLOCED_BYTES = SC_STACK_BYTES - (8 << 10), /* less than malloc would map by itself */
    SPARE_MAPPINGS = 16,
};

/* A carving that no coroutine has is registered as an empty stack, so that scans pass it by. */
static struct carving {
    struct sc_stack idle;
    bool is_taken, has_guard;
} carvings[CARVINGS];

/* Stacks that the collector may still read. Each has its record at its top. */
static struct retired {
    struct retired *next;
    char *base;
    enum sc_stack_memory memory;
} * retired;

static char *spare_mappings[SPARE_MAPPINGS];
static size_t spare_count;

static size_t guard_bytes(void)
{
    return (size_t)getpagesize();
}

static void protect_guard(char *base)
{
    if (mprotect(base, guard_bytes(), PROT_NONE) != 0)
        sc_fatal("cannot protect a stack's guard page: %s", strerror(errno));
}

void sc_carve_stacks(char *frame)
{
    char *base = frame + -(uintptr_t)frame % guard_bytes();
    if (sc_embedding.stacks->carve)
        sc_embedding.stacks->carve(base, base + SC_UNGUARDED_CARVINGS * SC_STACK_BYTES);
    for (size_t i = 0; i < CARVINGS; i++, base += SC_STACK_BYTES) {
        carvings[i].idle = (struct sc_stack){
            .memory = SC_CARVED, .is_registered = true, .base = base, .top = base + SC_STACK_BYTES};
        sc_embedding.stacks->add(&carvings[i].idle);
    }
}

/* A collector that is not told of a stack scans straight through the gap below it, so there the
 * guard is only a gap. */
static char *take_carving(bool is_registered)
{
    struct carving *carving = carvings + (is_registered ? SC_UNGUARDED_CARVINGS : 0);
    struct carving *end = carvings + (is_registered ? CARVINGS : SC_UNGUARDED_CARVINGS);
    while (carving < end && carving->is_taken)
        carving++;
    if (carving == end)
        return NULL;
    carving->is_taken = true;
    if (is_registered) {
        sc_embedding.stacks->remove(&carving->idle);
        /* LeakSanitizer reads the whole machine stack, and would crash on a guard there. */
        if (!carving->has_guard && !sc_asan_is_on())
            protect_guard(carving->idle.base);
        carving->has_guard = true;
    }
    return carving->idle.base;
}

static void return_carving(const struct sc_stack *stack)
{
    struct carving *carving = &carvings[(stack->base - carvings[0].idle.base) / SC_STACK_BYTES];
    carving->is_taken = false;
    if (stack->is_registered)
        sc_embedding.stacks->add(&carving->idle);
    else
        memset(stack->base, 0, SC_STACK_BYTES);
}

static char *take_mapping(void)
{
    if (spare_count)
        return spare_mappings[--spare_count];
    char *base = mmap(NULL, SC_STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (base == MAP_FAILED)
        sc_fatal("cannot map a coroutine's stack: %s", strerror(errno));
    protect_guard(base);
    return base;
}

bool sc_take_stack(struct sc_stack *stack)
{
    if (stack->memory == SC_MALLOCED) {
        stack->base = stack->floor = sc_reallocate(NULL, 1, MALLOCED_BYTES);
        stack->top = stack->base + MALLOCED_BYTES;
    } else {
        stack->base =
            stack->memory == SC_MAPPED ? take_mapping() : take_carving(stack->is_registered);
        if (!stack->base)
            return false;
        stack->floor = stack->base + guard_bytes();
        stack->top = stack->base + SC_STACK_BYTES;
    }
    sc_embedding.stacks->add(stack);
    return true;
}

static void free_retired(void)
{
    if (sc_embedding.is_marking && sc_embedding.is_marking())
        return;
    for (struct retired *stack; (stack = retired);) {
        retired = stack->next;
        if (stack->memory == SC_MALLOCED)
            free(stack->base);
        else if (spare_count < SPARE_MAPPINGS && !sc_asan_is_on()) /* which should see each free */
            spare_mappings[spare_count++] = stack->base;
        else
            munmap(stack->base, SC_STACK_BYTES);
    }
}

void sc_return_stack(struct sc_stack *stack)
{
    sc_embedding.stacks->remove(stack);
    sc_asan_forget_frames(sc_usable_part(stack));
    if (stack->memory == SC_CARVED) {
        return_carving(stack);
    } else {
        struct retired *record = (struct retired *)stack->top - 1;
        *record = (struct retired){retired, stack->base, stack->memory};
        retired = record;
        free_retired();
    }
    stack->base = NULL;
}
