/* Holds: one for each kind of root. */
#include "runtime.h"

enum {
    PLACE_OCAML_FRAME,
    PLACE_LOCAL,
    PLACE_GENERATIONAL,
    PLACE_GENERATIONAL_MODIFIED,
    PLACE_GENERATIONAL_FILLED
};

static const struct sc_place places[] = {
    [PLACE_OCAML_FRAME] = {"ocaml-frame"},
    [PLACE_LOCAL] = {"local-root"},
    [PLACE_GENERATIONAL] = {"generational-root"},
    [PLACE_GENERATIONAL_MODIFIED] = {"modified-generational-root"},
    [PLACE_GENERATIONAL_FILLED] = {"filled-generational-root"},
    {NULL},
};

static const value *hold_in_frame;
static value old_block;

value stub_take(value reg)
{
    value object = registers[Long_val(reg)];
    registers[Long_val(reg)] = Val_unit;
    return object;
}

value stub_put(value reg, value object)
{
    if (Long_val(reg) != SC_DISCARD)
        registers[Long_val(reg)] = object;
    return Val_unit;
}

value stub_carry_on(value unit)
{
    (void)unit;
    return Val_long(sc_continue());
}

static void hold_in(value *root)
{
    value reg = stub_carry_on(Val_unit);
    stub_put(reg, *root); /* only now, since the object may have moved */
}

static void hold_in_local(value from)
{
    CAMLparam0();
    CAMLlocal1(root);
    root = stub_take(from);
    hold_in(&root);
    CAMLreturn0;
}

/* A root that starts with an old value is on the list that minors skip, until it is modified.
 * One that starts with an integer is on no list. */
static void hold_in_generational_root(value from, unsigned place)
{
    value object = stub_take(from);
    value root = place == PLACE_GENERATIONAL            ? object
                 : place == PLACE_GENERATIONAL_MODIFIED ? old_block
                                                        : Val_unit;
    caml_register_generational_global_root(&root);
    if (place != PLACE_GENERATIONAL)
        caml_modify_generational_global_root(&root, object);
    hold_in(&root);
    caml_remove_generational_global_root(&root);
}

static void hold(void *context, const struct sc_hold *hold)
{
    (void)context;
    /* A precise root may not hold a disguised pointer, so the control keeps none. */
    if (hold->mask)
        registers[hold->from] = Val_unit;
    value from = Val_long(hold->from);
    if (hold->place == PLACE_OCAML_FRAME)
        caml_callback(*hold_in_frame, from);
    else if (hold->place == PLACE_LOCAL)
        hold_in_local(from);
    else
        hold_in_generational_root(from, hold->place);
}

void hold_start(struct sc_adapter *adapter)
{
    hold_in_frame = function_named("", "hold");
    old_block = caml_alloc_shr(1, Abstract_tag);
    caml_register_global_root(&old_block);
    adapter->places = places;
    adapter->hold = hold;
}
