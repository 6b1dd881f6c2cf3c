/* The root registers, and the watch on what is freed and moved. */
#include "cruby.h"

#include "adapters/support/addresses.h"

#include <ruby/debug.h>

VALUE cruby_registers[SC_REGISTERS];

static void on_free(VALUE tracepoint, void *unused)
{
    (void)unused;
    sc_address_reclaimed(rb_tracearg_object(rb_tracearg_from_tracepoint(tracepoint)));
}

static uintptr_t locate(uintptr_t address, void *note)
{
    (void)note;
    return rb_gc_location(address);
}

/* Without brakes, the even registers and the odd ones have an owner each. An owner's data is the
 * first of its registers. */
enum { OWNERS = CRUBY_HAS_BRAKES ? 1 : 2 };

static void mark_registers(void *pointer)
{
    const VALUE *first = pointer;
    for (unsigned reg = 0; reg < SC_REGISTERS; reg += OWNERS) {
        if (!NIL_P(first[reg]))
            cruby_brake_later();
        rb_gc_mark_movable(first[reg]);
    }
}

static void follow_moves(void *pointer)
{
    VALUE *first = pointer;
    for (unsigned reg = 0; reg < SC_REGISTERS; reg += OWNERS)
        first[reg] = rb_gc_location(first[reg]);
    if (first == cruby_registers)
        sc_addresses_update(locate);
}

void cruby_start_registers(void)
{
    /* rb_gc_register_address would pin what the registers hold. An unprotected object is scanned
     * as often as a root is, and lets them move. */
    static const rb_data_type_t type = {
        .wrap_struct_name = "registers",
        .function = {.dmark = mark_registers, .dcompact = follow_moves},
    };
    static VALUE early_owner;
    for (unsigned reg = 0; reg < SC_REGISTERS; reg++)
        cruby_registers[reg] = Qnil;
    /* Marking reaches global variables early and kept objects late, with most of Ruby's own objects
     * in between. So a step can end with one owner's registers traced and the other's not. */
    early_owner = TypedData_Wrap_Struct(0, &type, &cruby_registers[0]);
    rb_define_readonly_variable("$registers", &early_owner);
    if (OWNERS == 2)
        cruby_keep(TypedData_Wrap_Struct(0, &type, &cruby_registers[1]));
    if (!sc_is_native())
        rb_tracepoint_enable(
            cruby_keep(rb_tracepoint_new(0, RUBY_INTERNAL_EVENT_FREEOBJ, on_free, NULL)));
}
