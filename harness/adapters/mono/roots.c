/* The root registers, which are GC handles, and the other places that can hold an object. */
#include "sgen.h"

#include "adapters/support/holds.h"

static uint32_t handles[SC_REGISTERS], pins[SC_PINS];
static unsigned pinned_handle_place, static_field_place;
static _Thread_local bool is_first_thread;

MonoObject *sgen_get(unsigned reg)
{
    return handles[reg] ? mono_gchandle_get_target(handles[reg]) : NULL;
}

void sgen_put(unsigned reg, MonoObject *object)
{
    if (handles[reg])
        mono_gchandle_free(handles[reg]);
    handles[reg] = object ? mono_gchandle_new(object, false) : 0;
}

static void *take(void *context, unsigned reg)
{
    (void)context;
    MonoObject *object = sgen_get(reg);
    sgen_put(reg, NULL);
    return object;
}

static void put(void *context, unsigned reg, void *object)
{
    (void)context;
    sgen_put(reg, object);
}

static size_t last_byte(void *context, unsigned reg)
{
    (void)context;
    return mono_object_get_size(sgen_get(reg)) - 1;
}

/* Takes an address out of the address space. Not its complement, which holds.c would turn back. */
static const uintptr_t disguise = UINT64_C(1) << 62;

/* Not inlined, so that the bare address stays in a dead frame. */
static __attribute__((noinline)) uintptr_t pin_held(const struct sc_hold *hold, uint32_t *handle)
{
    MonoObject *object = take(NULL, hold->from);
    *handle = mono_gchandle_new(hold->mask ? NULL : object, true);
    return (uintptr_t)object ^ disguise;
}

/* The object comes back by its old address, which is wrong if it has moved. */
static void hold_by_pinned_handle(const struct sc_hold *hold)
{
    uint32_t handle;
    volatile uintptr_t disguised = pin_held(hold, &handle);
    sc_scrub_stack();
    int to = sc_continue();
    if (to >= 0)
        sgen_put((unsigned)to, (MonoObject *)(disguised ^ disguise));
    mono_gchandle_free(handle);
}

/* Type.Missing is a static of type object that only reflection reads. */
static MonoObject *exchange_static(MonoObject *object)
{
    MonoClass *class = SGEN_CLASS("System.Type");
    MonoClassField *field = SGEN_ONCE(MonoClassField, sgen_find_field(class, "Missing"));
    MonoVTable *statics = mono_class_vtable(mono_domain_get(), class);
    MonoObject *previous;
    mono_runtime_class_init(statics);
    mono_field_static_get_value(statics, field, &previous);
    mono_field_static_set_value(statics, field, object);
    return previous;
}

/* What the field had, perhaps an outer hold's object, waits in the handle that is returned. */
static __attribute__((noinline)) uint32_t move_to_static(const struct sc_hold *hold)
{
    MonoObject *object = take(NULL, hold->from);
    return mono_gchandle_new(exchange_static(hold->mask ? NULL : object), false);
}

static void hold_in_static_field(const struct sc_hold *hold)
{
    uint32_t displaced = move_to_static(hold);
    sc_scrub_stack();
    int to = sc_continue();
    MonoObject *object = exchange_static(mono_gchandle_get_target(displaced));
    mono_gchandle_free(displaced);
    if (to >= 0)
        sgen_put((unsigned)to, object);
}

/* There is one static field, and the holds of two threads need not nest. So on any thread but the
 * first it is a frame. */
static void hold(void *context, const struct sc_hold *hold)
{
    static const struct sc_register_access access = {
        .take = take, .put = put, .interior_offset = last_byte};
    if (hold->place == pinned_handle_place)
        hold_by_pinned_handle(hold);
    else if (hold->place != static_field_place)
        sc_hold_on_stack(hold, &access, context);
    else if (is_first_thread)
        hold_in_static_field(hold);
    else
        sc_hold_on_stack(&(struct sc_hold){hold->from, .mask = hold->mask}, &access, context);
}

/* The complement, which no scan takes for a pointer. */
static uint64_t location(void *context, unsigned reg)
{
    (void)context;
    return ~(uintptr_t)sgen_get(reg);
}

static void pin(void *context, unsigned pin, unsigned reg)
{
    (void)context;
    pins[pin] = mono_gchandle_new(sgen_get(reg), true);
}

static uint64_t unpin(void *context, unsigned pin, unsigned to)
{
    sgen_put(to, mono_gchandle_get_target(pins[pin]));
    uint64_t pinned_at = location(context, to);
    mono_gchandle_free(pins[pin]);
    return pinned_at;
}

void sgen_start_holds(struct sc_adapter *adapter)
{
    static struct sc_place places[SC_MAX_PLACES + 1];
    unsigned count = 0;
    for (; sc_stack_places[count].name; count++)
        places[count] = sc_stack_places[count];
    places[pinned_handle_place = count++].name = "pinned-handle";
    places[static_field_place = count].name = "static-field";
    is_first_thread = true;
    adapter->places = places;
    adapter->hold = hold;
    adapter->location = location;
    adapter->pin = pin;
    adapter->unpin = unpin;
}
