/* A generational copying collector with its adapter, and the faults that such collectors have.
 * Survivors go straight to the old space. Each generation has two halves, and nothing poisons the
 * one that is left, so a stale pointer reads well for a whole collection.
 *
 * A pinned object stays behind as an island, which counts as old, and its half is used again from
 * above it. An ephemeron is never older than its key and its value, so it needs no barrier. */
#include "copying.h"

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
    LAST_ROOT,
    YOUNG_PIN,
    OLD_PIN,
    ONE_PIN,
    PIN_COUNT,
    PIN_ROOT,
    PIN_TABLE,
    PINNED_SLOT,
    PINNED_BARRIER,
    PINNED_TARGET,
    ISLAND_KEPT,
    EPHEMERON_KEY,
    EPHEMERON_ROUND,
    OLD_LOST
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
    "young-pin A minor moves a pinned object",
    "old-pin A major moves a pinned object that is in the old space",
    "one-pin Ending one pin ends all of its object's",
    "pin-count Pins are counted in 8 bits",
    "pin-root A pin does not keep its object alive",
    "pin-table Only the first 64 pins hold their objects in place",
    "pinned-slot A pinned object's children are copied, but its slots are not updated",
    "pinned-barrier The barrier takes an island for young",
    "pinned-target A weak slot loses a target that did not move",
    "island-kept An island is never freed",
    "ephemeron-key An ephemeron's key is not updated when it moves",
    "ephemeron-round Ephemerons get one round, and no fixpoint",
    "old-lost A minor frees the oldest object once 200 KB are old, and leaves its memory alone",
    NULL};
static enum fault fault;
static enum { UNWATCHED, HOOKED, POLLED } watching;
static bool is_major;
static size_t heap_bytes;

enum { SET, RAW_SET, MAKE_EPHEMERON };
enum { KEY, VALUE };

static const size_t space_bytes = 1UL << 30;
static struct space {
    char *base, *start, *end; /* any islands lie below `start` */
} young, idle, old, spare;

static struct slot_log {
    struct object ***slots;
    size_t count;
} remembered, remembered_weak;

static struct object_log {
    struct object **objects;
    size_t count;
} islands, staying, weak_holders;

static struct object *registers[SC_REGISTERS], *pins[SC_PINS];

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
    return (uintptr_t)address >= (uintptr_t)space->start &&
           (uintptr_t)address < (uintptr_t)space->base + space_bytes;
}

/* During a major the old space has become the spare one. */
static bool is_condemned(const struct object *object)
{
    return is_in(&young, object) || is_in(&spare, object) ||
           (is_major && object && object->is_island);
}

static bool counts_as_old(const struct object *object)
{
    return is_in(&old, object) || object->is_island;
}

static bool must_stay(const struct object *object)
{
    if (fault == (is_major ? OLD_PIN : YOUNG_PIN) && (!is_major || is_in(&spare, object)))
        return false;
    return fault == PIN_COUNT ? (uint8_t)object->pins : object->pins;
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
    if (must_stay(object)) {
        if (!object->forward)
            staying.objects[staying.count++] = object->forward = object;
    } else if (!object->forward || (fault == COPIED_TWICE && is_leaf(object)) ||
               (fault == EMPTY_COPIED_TWICE && !object->elements)) {
        size_t size = size_of(object->elements, object->bytes);
        struct object *copy = (struct object *)old.end;
        memcpy(copy, object, fault == SHORT_COPY && object->bytes ? size - 8 : size);
        old.end += size;
        copy->forward = NULL;
        copy->is_island = false;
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
    if (*slot && is_condemned(*slot) && (fault != WEAK_SLOT || !(*slot)->forward))
        *slot = fault == PINNED_TARGET && (*slot)->forward == *slot ? NULL : (*slot)->forward;
}

static void scan(struct object *object, enum fault left_stale_by)
{
    uint32_t mask = fault == SHORT_SCAN ? UINT16_MAX : UINT32_MAX;
    for (uint32_t i = 0; object->shape == ARRAY && i < (object->elements & mask); i++)
        update(&object->slots[i], left_stale_by);
    if (object->shape == WEAK_ARRAY || object->shape == EPHEMERON)
        weak_holders.objects[weak_holders.count++] = object;
}

static bool survives(const struct object *object)
{
    return object && (!is_condemned(object) || object->forward);
}

static void scan_from(struct object *next)
{
    size_t stayed = 0;
    for (unsigned round = 0; (char *)next < old.end || stayed < staying.count; round++) {
        while ((char *)next < old.end || stayed < staying.count) {
            for (; (char *)next < old.end; next = after(next))
                scan(next, STALE_SLOT);
            while (stayed < staying.count)
                scan(staying.objects[stayed++], PINNED_SLOT);
        }
        for (size_t i = 0; i < weak_holders.count && !(round && fault == EPHEMERON_ROUND); i++) {
            struct object *holder = weak_holders.objects[i];
            if (holder->shape == EPHEMERON && survives(holder->slots[KEY]))
                evacuate(holder->slots[VALUE]);
        }
    }
}

static void update_weak_holder(struct object *holder)
{
    bool is_ephemeron = holder->shape == EPHEMERON;
    if (is_ephemeron && !survives(holder->slots[KEY]))
        holder->slots[KEY] = holder->slots[VALUE] = NULL;
    for (uint32_t i = is_ephemeron && fault == EPHEMERON_KEY; i < holder->elements; i++)
        update_weak(&holder->slots[i]);
}

static void report_if_dead(const struct object *object)
{
    if (!object->forward && watching == HOOKED)
        sc_reclaimed(object->id);
}

static void report_the_dead_in(const struct space *space)
{
    for (struct object *object = (struct object *)space->start; (char *)object < space->end;
         object = after(object))
        report_if_dead(object);
}

static uintptr_t locate(void *context, uintptr_t token)
{
    (void)context;
    const struct object *object = (struct object *)token;
    return object->is_freed ? 0 : is_condemned(object) ? (uintptr_t)object->forward : token;
}

static bool is_still_old(void *context, uintptr_t token, sc_id id)
{
    (void)context;
    const struct object *object = (struct object *)token;
    return counts_as_old(object) && object->id == id && !object->is_freed;
}

static void lose_the_oldest(void)
{
    struct object *oldest = (struct object *)old.start;
    if (old.end - old.start < 200000 || oldest->is_freed)
        return;
    oldest->is_freed = true;
    if (watching == HOOKED)
        sc_reclaimed(oldest->id);
}

static void report_the_dead(void)
{
    if (fault == OLD_LOST && !is_major)
        lose_the_oldest();
    if (watching == POLLED)
        sc_poll_after(is_major ? SC_RAN_MAJOR : SC_RAN_MINOR,
                      &(struct sc_poller){locate, is_still_old, NULL});
    report_the_dead_in(&young);
    report_the_dead_in(&spare);
    for (size_t i = 0; is_major && i < islands.count; i++)
        report_if_dead(islands.objects[i]);
}

static void renew_islands(void)
{
    islands.count = is_major ? 0 : islands.count;
    while (staying.count) {
        struct object *island = islands.objects[islands.count++] = staying.objects[--staying.count];
        island->forward = NULL;
        island->is_island = true;
    }
}

static void empty(struct space *space)
{
    space->start = space->base;
    for (size_t i = 0; i < islands.count; i++)
        if (is_in(space, islands.objects[i]))
            space->start = (char *)after(islands.objects[i]);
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
    is_major = request != SC_COLLECT_MINOR;
    if (is_major) {
        swap(&old, &spare);
        remembered.count = remembered_weak.count = 0;
    }
    struct object *first = (struct object *)old.end;
    for (unsigned reg = 0; reg + (fault == LAST_ROOT) < SC_REGISTERS; reg++)
        update(&registers[reg], STALE_ROOT);
    for (unsigned pin = 0; pin < SC_PINS && fault != PIN_ROOT; pin++)
        pins[pin] = evacuate(pins[pin]);
    for (size_t i = 0; i < islands.count && fault == ISLAND_KEPT; i++) {
        islands.objects[i]->pins += !islands.objects[i]->pins;
        evacuate(islands.objects[i]);
    }
    while (remembered.count)
        update(remembered.slots[--remembered.count], REMEMBERED_SLOT);
    scan_from(first);
    while (weak_holders.count)
        update_weak_holder(weak_holders.objects[--weak_holders.count]);
    while (remembered_weak.count)
        update_weak(remembered_weak.slots[--remembered_weak.count]);
    report_the_dead();
    renew_islands();
    empty(&young);
    empty(&spare);
    swap(&young, &idle);
    return is_major ? SC_RAN_MAJOR : SC_RAN_MINOR;
}

struct object *copying_new(uint32_t shape, uint32_t elements, uint32_t bytes)
{
    size_t size = size_of(elements, bytes);
    if ((size_t)(young.end - young.start) + (size_t)(old.end - old.start) + size > heap_bytes)
        return NULL;
    struct object *object = memset(young.end, 0, size);
    young.end += size;
    *object = (struct object){.shape = shape, .elements = elements, .bytes = bytes};
    return object;
}

static void hand_over(struct object *object, sc_id id, unsigned to)
{
    object->id = id;
    registers[to] = object;
    if (watching == POLLED)
        sc_watch(id, (uintptr_t)object);
}

static bool allocate(void *context, const struct sc_allocation *wanted)
{
    (void)context;
    struct object *object = copying_new(
        wanted->shape, wanted->shape == EPHEMERON ? 2 : wanted->elements, wanted->payload_bytes);
    if (!object)
        return false;
    sc_payload_fill(object->slots + object->elements, object->bytes, wanted->id);
    hand_over(object, wanted->id, wanted->to);
    return true;
}

static bool make_ephemeron(const struct sc_store *store)
{
    struct object *object = copying_new(EPHEMERON, 2, 0);
    if (!object)
        return false;
    object->slots[KEY] = registers[store->source];
    object->slots[VALUE] = registers[store->value];
    hand_over(object, store->id, store->holder);
    return true;
}

static bool store(void *context, const struct sc_store *store)
{
    (void)context;
    if (store->path == MAKE_EPHEMERON)
        return make_ephemeron(store);
    struct object *holder = registers[store->holder], **slot = &holder->slots[store->slot];
    struct slot_log *log = store->shape == WEAK_ARRAY ? &remembered_weak : &remembered;
    *slot = registers[store->value];
    if (store->path != RAW_SET && is_in(&young, *slot) &&
        (fault == PINNED_BARRIER ? is_in(&old, holder) : counts_as_old(holder)))
        log->slots[log->count++] = slot;
    return true;
}

static sc_id load(void *context, const struct sc_load *load)
{
    (void)context;
    struct object *holder = registers[load->holder];
    int32_t index = load->slot < 0 ? ~load->slot : load->slot;
    registers[load->to] = load->slot == SC_SELF ? holder : holder->slots[index];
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
    return counts_as_old(registers[reg]);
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

static bool is_counted(unsigned pin)
{
    return fault != PIN_TABLE || pin < 64;
}

static void pin(void *context, unsigned pin, unsigned reg)
{
    (void)context;
    pins[pin] = registers[reg];
    pins[pin]->pins += is_counted(pin);
}

static uint64_t unpin(void *context, unsigned pin, unsigned to)
{
    registers[to] = pins[pin];
    pins[pin]->pins = fault == ONE_PIN ? 0 : pins[pin]->pins - is_counted(pin);
    pins[pin] = NULL;
    return location(context, to);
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
        {.name = "array", .max_elements = 1 << 20, .flags = SC_PINNABLE},
        {.name = "bytes", .flags = SC_PAYLOAD | SC_PINNABLE},
        {.name = "weak-array", .max_elements = 1 << 20, .strength = SC_WEAK},
        {.name = "ephemeron",
         .named = {{"key", SC_EPHEMERON_KEY, NULL}, {"value", SC_EPHEMERON_VALUE, NULL}}},
        {0}};
    static const struct sc_path paths[] = {
        {.name = "set"},
        {.name = "raw-set", .shapes = "array", .flags = SC_NO_BARRIER},
        {.name = "make-ephemeron", .effect = SC_PAIR, .slot = "key", .flags = SC_MAKES_HOLDER},
        {0}};
    fault = sc_option("fault", faults);
    watching = sc_number_option("watched", HOOKED, UNWATCHED, POLLED);
    heap_bytes = (size_t)sc_number_option("heap-mib", 1024, 1, 1024) << 20;
    const struct sc_adapter adapter = {
        .name = "copying",
        .version = "1.0",
        .declares = SC_GENERATIONS | SC_MOVING | SC_COMPACTION | SC_NEEDS_BARRIER |
                    (watching ? SC_RECLAMATION : 0),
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
        .pin = pin,
        .unpin = unpin,
    };
    young.base = young.start = young.end = reserve();
    idle.base = idle.start = idle.end = reserve();
    old.base = old.start = old.end = reserve();
    spare.base = spare.start = spare.end = reserve();
    islands.objects = reserve();
    staying.objects = reserve();
    weak_holders.objects = reserve();
    remembered.slots = reserve();
    remembered_weak.slots = reserve();
    sc_serve(&adapter, NULL);
}
