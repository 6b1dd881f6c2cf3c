/* The kinds of object: making them and reading them. Each starts with its id. */
#include "runtime.h"

#include <caml/custom.h>
#include <stdlib.h>

enum shape {
    SHAPE_BLOCK,
    SHAPE_MAJOR_BLOCK,
    SHAPE_RECORD,
    SHAPE_BYTES,
    SHAPE_CUSTOM,
    SHAPE_OWNER,
    SHAPE_FIRST_BOXED /* the rest are made and read by holders.ml */
};

enum { MANY = 1 << 24 };

static const struct sc_shape shapes[] = {
    [SHAPE_BLOCK] = {"block", MANY, .flags = SC_FINALIZABLE},
    /* It skips the minor heap, as any block of over 256 fields does. */
    [SHAPE_MAJOR_BLOCK] = {"major-block", MANY, .flags = SC_FINALIZABLE},
    [SHAPE_RECORD] = {"record", 3, 3, .flags = SC_FINALIZABLE},
    [SHAPE_BYTES] = {"bytes", .flags = SC_FINALIZABLE | SC_PAYLOAD},
    [SHAPE_CUSTOM] = {"custom", .flags = SC_FINALIZABLE | SC_PAYLOAD},
    /* OCaml hears of a buffer only as a custom block is made, so each gets one of its own. */
    [SHAPE_OWNER] = {"owner", .flags = SC_FINALIZABLE | SC_OWNS_BUFFER},
    {"ref", .flags = SC_FINALIZABLE, .named = {{.name = "contents"}}},
    {"atomic", .flags = SC_FINALIZABLE, .named = {{.name = "contents"}}},
    {"closure", 2, 2, .flags = SC_FINALIZABLE},
    {"lazy", .flags = SC_FINALIZABLE, .named = {{.name = "result"}}},
    {"hashtbl", MANY, .flags = SC_FINALIZABLE},
    {"calling-hashtbl", MANY, .flags = SC_FINALIZABLE},
    /* Each store replaces the array, which at this size may be too large for the minor heap. */
    {"initialized-array", 300, .flags = SC_FINALIZABLE},
    {"queue", 64, .flags = SC_FINALIZABLE},
    {"weak", MANY, .strength = SC_WEAK, .flags = SC_FINALIZABLE},
    /* It is read by Weak.get_copy, which gives a custom block itself. */
    {"weak-copy", MANY, .strength = SC_WEAK, .accepts = "custom"},
    {"ephemeron", .flags = SC_FINALIZABLE,
     .named = {{"key", SC_EPHEMERON_KEY, NULL}, {"data", SC_EPHEMERON_VALUE, NULL}}},
    {"weak-set", .flags = SC_FINALIZABLE, .named = {{"member", SC_WEAK, NULL}}},
    {"ephemeron-table", .flags = SC_FINALIZABLE,
     .named = {{"key", SC_EPHEMERON_KEY, NULL}, {"data", SC_EPHEMERON_VALUE, NULL}}},
    {.name = NULL},
};
enum { SHAPE_COUNT = SC_COUNT(shapes) - 1 };

static const value *makers[SHAPE_COUNT], *readers[SHAPE_COUNT], *watch;

/* ---- Bytes and custom blocks ---- */

struct opaque {
    sc_id id;
    char payload[];
};

static struct opaque *opaque_part(value object)
{
    if (Tag_val(object) == Custom_tag)
        return Data_custom_val(object);
    return Tag_val(object) == String_tag ? (struct opaque *)Bytes_val(object) : NULL;
}

static value new_opaque(const struct sc_allocation *allocation)
{
    static struct custom_operations operations = {.identifier = "sweepcheck.custom"};
    size_t size = sizeof(struct opaque) + allocation->payload_bytes;
    value object = allocation->shape == SHAPE_BYTES ? caml_alloc_string(size)
                                                    : caml_alloc_custom(&operations, size, 0, 1);
    opaque_part(object)->id = allocation->id;
    sc_payload_fill(opaque_part(object)->payload, allocation->payload_bytes, allocation->id);
    return object;
}

static bool payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes)
{
    (void)context;
    return sc_payload_matches(opaque_part(registers[reg])->payload, bytes, id);
}

static void free_buffer(value custom)
{
    void **buffer = Data_custom_val(custom);
    free(*buffer);
    *buffer = NULL;
}

static void finalize_buffer(value custom)
{
    static char finalized;
    void **buffer = Data_custom_val(custom);
    if (*buffer == &finalized)
        sc_crash("OCaml finalized a custom block twice");
    free(*buffer);
    *buffer = &finalized;
}

static void attach(void *context, unsigned reg, size_t bytes, size_t reported)
{
    (void)context;
    static struct custom_operations operations = {"sweepcheck.buffer", .finalize = finalize_buffer};
    if (Is_block(Field(registers[reg], 1)))
        free_buffer(Field(registers[reg], 1));
    value custom = caml_alloc_custom_mem(&operations, sizeof(void *), reported);
    *(void **)Data_custom_val(custom) = bytes ? sc_buffer_new(bytes) : NULL;
    caml_modify(&Field(registers[reg], 1), custom);
    collection_catch_up();
}

/* ---- Allocation ---- */

static value new_block(sc_id id, uint32_t fields, bool is_major)
{
    value block = is_major ? caml_alloc_shr(1 + fields, 0) : caml_alloc(1 + fields, 0);
    for (uint32_t field = 1; is_major && field <= fields; field++)
        Field(block, field) = Val_unit;
    Field(block, 0) = Val_long(id);
    return block;
}

static value new_object(const struct sc_allocation *allocation)
{
    switch (allocation->shape) {
    case SHAPE_BLOCK:
    case SHAPE_MAJOR_BLOCK:
    case SHAPE_RECORD:
        return new_block(allocation->id, allocation->elements,
                         allocation->shape == SHAPE_MAJOR_BLOCK);
    case SHAPE_BYTES:
    case SHAPE_CUSTOM:
        return new_opaque(allocation);
    case SHAPE_OWNER:
        return new_block(allocation->id, 1, false);
    default:
        return caml_callback2(*makers[allocation->shape], Val_long(allocation->id),
                              Val_long(allocation->elements));
    }
}

value stub_reclaimed(value id)
{
    sc_reclaimed((sc_id)Long_val(id));
    return Val_unit;
}

static bool allocate(void *context, const struct sc_allocation *allocation)
{
    (void)context;
    registers[allocation->to] = new_object(allocation);
    caml_callback2(*watch, registers[allocation->to], Val_long(allocation->id));
    collection_catch_up();
    return true;
}

/* ---- Reading ---- */

sc_id shape_id_of(value object)
{
    if (object == Val_unit)
        return 0;
    if (Is_long(object))
        return UINT32_MAX;
    /* The first field of a freed or moved block is zero or a link, and neither may read as empty.
     */
    const struct opaque *opaque = opaque_part(object);
    value first = Field(object, 0);
    sc_id id = opaque ? opaque->id : Is_long(first) ? (sc_id)Long_val(first) : 0;
    return id ? id : UINT32_MAX;
}

value stub_id_of(value object)
{
    return Val_long(shape_id_of(object));
}

static sc_id load(void *context, const struct sc_load *load)
{
    (void)context;
    value holder = registers[load->holder];
    if (load->slot == SC_SELF) {
        registers[load->to] = holder;
    } else if (load->shape < SHAPE_FIRST_BOXED) {
        registers[load->to] = Field(holder, load->slot + 1);
    } else {
        registers[load->to] = caml_callback2(*readers[load->shape], holder, Val_long(load->slot));
        collection_catch_up();
    }
    return shape_id_of(registers[load->to]);
}

void shape_start(struct sc_adapter *adapter)
{
    for (unsigned shape = SHAPE_FIRST_BOXED; shape < SHAPE_COUNT; shape++) {
        makers[shape] = function_named("make ", shapes[shape].name);
        readers[shape] = function_named("read ", shapes[shape].name);
    }
    watch = function_named("", "watch");
    adapter->shapes = shapes;
    adapter->allocate = allocate;
    adapter->load = load;
    adapter->payload_intact = payload_intact;
    adapter->attach = attach;
}
