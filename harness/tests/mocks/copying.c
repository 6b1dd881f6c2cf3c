/* A generational copying collector with its adapter, and the faults that such collectors have.
 * Survivors go straight to the old space. Each generation has two halves, and nothing poisons the
 * one that is left, so a stale pointer reads well for a whole collection. */
#include <sweepcheck/adapter.h>

#include <string.h>
#include <sys/mman.h>

enum fault {
    NONE,
    REMEMBERED_SLOT,
    WEAK_SLOT,
    IDENTITY,
    COPIED_TWICE,
    EMPTY_COPIED_TWICE,
    SHORT_COPY,
    SHORT_SCAN,
    STALE_ROOT,
    STALE_SLOT,
    LAST_ROOT
};
static const char *const faults[] = {
    "none",
    "remembered-slot A remembered slot's target is copied, but the slot is not updated",
    "weak-slot A weak slot is not updated when its target moves",
    "identity An object's hash is its present address",
    "copied-twice A leaf that is already forwarded is copied again for each slot",
    "empty-copied-twice The same, but only an object without slots",
    "short-copy The last word of a payload is not copied",
    "short-scan The scan counts elements in 16 bits",
    "stale-root A register's object is copied, but the register is not updated",
    "stale-slot The same for a slot that the scan meets",
    "last-root The last register is no root",
    NULL};
static enum fault fault;
static bool is_watched;
static size_t heap_bytes;

enum { ARRAY, BYTES, WEAK_ARRAY };
enum { SET, RAW_SET };

struct object {
    struct object *forward;
    uint64_t hash;
    sc_id id;
    uint32_t shape, elements, bytes;
    struct object *slots[]; /* and then the bytes */
};

static const size_t space_bytes = 1UL << 30;
static struct space {
    char *start, *end;
} young, idle, old, spare;

static struct slot_log {
    struct object ***slots;
    size_t count;
} remembered, remembered_weak;

static struct object *registers[SC_REGISTERS];

static size_t size_of(uint32_t elements, uint32_t bytes)
{
    return sizeof(struct object) + elements * sizeof(void *) + (bytes + 7UL) / 8 * 8;
}

static struct object *after(struct object *object)
{
    return (struct object *)((char *)object + size_of(object->elements, object->bytes));
}

static bool is_in(const struct space *space, const void *address)
{
    return address && (uintptr_t)address - (uintptr_t)space->start < space_bytes;
}

/* During a major the old space has become the spare one. */
static bool is_condemned(const struct object *object)
{
    return is_in(&young, object) || is_in(&spare, object);
}

static bool is_leaf(const struct object *object)
{
    uint32_t empty = 0;
    while (empty < object->elements && !object->slots[empty])
        empty++;
    return empty == object->elements;
}

static struct object *evacuate(struct object *object)
{
    if (!is_condemned(object))
        return object;
    if (!object->forward || (fault == COPIED_TWICE && is_leaf(object)) ||
        (fault == EMPTY_COPIED_TWICE && !object->elements)) {
        size_t size = size_of(object->elements, object->bytes);
        struct object *copy = (struct object *)old.end;
        memcpy(copy, object, fault == SHORT_COPY && object->bytes ? size - 8 : size);
        old.end += size;
        copy->forward = NULL;
        object->forward = copy;
    }
    return object->forward;
}

static void update(struct object **slot, enum fault left_stale_by)
{
    struct object *moved = evacuate(*slot);
    if (fault != left_stale_by)
        *slot = moved;
}

static void update_weak(struct object **slot)
{
    if (is_condemned(*slot) && (fault != WEAK_SLOT || !(*slot)->forward))
        *slot = (*slot)->forward;
}

static void scan_from(struct object *first)
{
    uint32_t mask = fault == SHORT_SCAN ? UINT16_MAX : UINT32_MAX;
    for (struct object *object = first; (char *)object < old.end; object = after(object))
        for (uint32_t i = 0; object->shape == ARRAY && i < (object->elements & mask); i++)
            update(&object->slots[i], STALE_SLOT);
    for (struct object *object = first; (char *)object < old.end; object = after(object))
        for (uint32_t i = 0; object->shape == WEAK_ARRAY && i < object->elements; i++)
            update_weak(&object->slots[i]);
}

static void empty(struct space *space)
{
    for (struct object *object = (struct object *)space->start; (char *)object < space->end;
         object = after(object))
        if (!object->forward && is_watched)
            sc_reclaimed(object->id);
    space->end = space->start;
}

static void swap(struct space *one, struct space *other)
{
    struct space kept = *one;
    *one = *other;
    *other = kept;
}

static enum sc_collection collect(void *context, enum sc_request request)
{
    (void)context;
    if (request != SC_COLLECT_MINOR) {
        swap(&old, &spare);
        remembered.count = remembered_weak.count = 0;
    }
    struct object *first = (struct object *)old.end;
    for (unsigned reg = 0; reg + (fault == LAST_ROOT) < SC_REGISTERS; reg++)
        update(&registers[reg], STALE_ROOT);
    while (remembered.count)
        update(remembered.slots[--remembered.count], REMEMBERED_SLOT);
    scan_from(first);
    while (remembered_weak.count)
        update_weak(remembered_weak.slots[--remembered_weak.count]);
    empty(&young);
    empty(&spare);
    swap(&young, &idle);
    return request == SC_COLLECT_MINOR ? SC_RAN_MINOR : SC_RAN_MAJOR;
}

static bool allocate(void *context, const struct sc_allocation *wanted)
{
    (void)context;
    size_t size = size_of(wanted->elements, wanted->payload_bytes);
    if ((size_t)(young.end - young.start) + (size_t)(old.end - old.start) + size > heap_bytes)
        return false;
    struct object *object = memset(young.end, 0, size);
    young.end += size;
    *object = (struct object){.id = wanted->id,
                              .shape = wanted->shape,
                              .elements = wanted->elements,
                              .bytes = wanted->payload_bytes};
    sc_payload_fill(object->slots + object->elements, object->bytes, object->id);
    registers[wanted->to] = object;
    return true;
}

static bool store(void *context, const struct sc_store *store)
{
    (void)context;
    struct object **slot = &registers[store->holder]->slots[store->slot];
    struct slot_log *log = store->shape == WEAK_ARRAY ? &remembered_weak : &remembered;
    *slot = registers[store->value];
    if (store->path != RAW_SET && is_in(&old, slot) && is_in(&young, *slot))
        log->slots[log->count++] = slot;
    return true;
}

static sc_id load(void *context, const struct sc_load *load)
{
    (void)context;
    struct object *holder = registers[load->holder];
    registers[load->to] = load->slot == SC_SELF ? holder : holder->slots[load->slot];
    return registers[load->to] ? registers[load->to]->id : 0;
}

static void drop(void *context, unsigned reg)
{
    (void)context;
    registers[reg] = NULL;
}

static bool is_old(void *context, unsigned reg)
{
    (void)context;
    return is_in(&old, registers[reg]);
}

static bool payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes)
{
    (void)context;
    return sc_payload_matches(registers[reg]->slots + registers[reg]->elements, bytes, id);
}

static uint64_t identity(void *context, unsigned reg)
{
    (void)context;
    if (!registers[reg]->hash || fault == IDENTITY)
        registers[reg]->hash = (uintptr_t)registers[reg];
    return registers[reg]->hash;
}

static uint64_t location(void *context, unsigned reg)
{
    (void)context;
    return (uintptr_t)registers[reg];
}

static void *reserve(void)
{
    void *memory = mmap(NULL, space_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        sc_fatal("cannot reserve a space");
    return memory;
}

void sc_adapter_main(void)
{
    static const struct sc_shape shapes[] = {
        {.name = "array", .max_elements = 1 << 20},
        {.name = "bytes", .flags = SC_PAYLOAD},
        {.name = "weak-array", .max_elements = 1 << 20, .strength = SC_WEAK},
        {0}};
    static const struct sc_path paths[] = {
        {.name = "set"}, {.name = "raw-set", .shapes = "array", .flags = SC_NO_BARRIER}, {0}};
    fault = sc_option("fault", faults);
    is_watched = sc_number_option("watched", 1, 0, 1);
    heap_bytes = (size_t)sc_number_option("heap-mib", 1024, 1, 1024) << 20;
    const struct sc_adapter adapter = {
        .name = "copying",
        .version = "1.0",
        .declares = SC_GENERATIONS | SC_MOVING | SC_COMPACTION | SC_NEEDS_BARRIER |
                    (is_watched ? SC_RECLAMATION : 0),
        .shapes = shapes,
        .paths = paths,
        .allocate = allocate,
        .store = store,
        .load = load,
        .drop = drop,
        .collect = collect,
        .is_old = is_old,
        .payload_intact = payload_intact,
        .identity = identity,
        .location = location,
    };
    young.start = young.end = reserve();
    idle.start = idle.end = reserve();
    old.start = old.end = reserve();
    spare.start = spare.end = reserve();
    remembered.slots = reserve();
    remembered_weak.slots = reserve();
    sc_serve(&adapter, NULL);
}
