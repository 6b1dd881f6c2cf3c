/* Fibers, and holds: on the machine stack of whichever one is running, or in a registered root. */
#include "cruby.h"

#include "adapters/support/holds.h"

static unsigned registered_place;
static _Thread_local unsigned fibers_running;

static void switch_away(void *unused)
{
    (void)unused;
    rb_fiber_yield(0, NULL);
}

static void yield(void *context)
{
    sc_call_unspilled(switch_away, context);
}

static VALUE run_fiber(VALUE first, VALUE data, int count, const VALUE *arguments, VALUE block)
{
    (void)first, (void)data, (void)count, (void)arguments, (void)block;
    while (sc_continue() == SC_YIELD)
        yield(NULL);
    return Qnil;
}

VALUE cruby_new_fiber(void)
{
    return rb_fiber_new(run_fiber, Qnil);
}

static void switch_to(void *reg)
{
    VALUE fiber = *(VALUE *)reg;
    rb_fiber_resume(fiber, 0, NULL);
    RB_GC_GUARD(fiber);
}

static void resume(void *context, unsigned reg)
{
    (void)context;
    fibers_running++;
    sc_call_unspilled(switch_to, &cruby_registers[reg]);
    fibers_running--;
}

static void *take(void *context, unsigned reg)
{
    (void)context;
    VALUE object = cruby_registers[reg];
    cruby_registers[reg] = Qnil;
    return (void *)object;
}

static void put(void *context, unsigned reg, void *object)
{
    (void)context;
    cruby_registers[reg] = (VALUE)object;
}

/* Not inlined, so that the bare pointer stays in a dead frame. The root is off the stack. */
static __attribute__((noinline)) VALUE *register_root(const struct sc_hold *hold)
{
    VALUE *root = ALLOC(VALUE);
    *root = Qnil;
    rb_gc_register_address(root);
    VALUE object = (VALUE)take(NULL, hold->from);
    *root = hold->mask ? Qnil : object;
    return root;
}

static void hold_in_registered_root(const struct sc_hold *hold)
{
    VALUE *root = register_root(hold);
    sc_scrub_stack();
    int to = sc_continue();
    if (to >= 0)
        cruby_registers[to] = *root;
    rb_gc_unregister_address(root);
    xfree(root);
}

/* A fiber's holds must die with it, which a registered root would not. So there it is a frame,
 * as it is on an unregistered thread, which must not call Ruby. */
static void hold(void *context, const struct sc_hold *hold)
{
    static const struct sc_register_access access = {.take = take, .put = put, .yield = yield};
    if (hold->place != registered_place)
        sc_hold_on_stack(hold, &access, context);
    else if (fibers_running || !ruby_native_thread_p())
        sc_hold_on_stack(&(struct sc_hold){hold->from, .mask = hold->mask}, &access, context);
    else
        hold_in_registered_root(hold);
}

void cruby_start_stacks(struct sc_adapter *adapter)
{
    static struct sc_place places[SC_MAX_PLACES + 1];
    for (; sc_stack_places_without_interior[registered_place].name; registered_place++)
        places[registered_place] = sc_stack_places_without_interior[registered_place];
    places[registered_place].name = "registered-address";
    adapter->places = places;
    adapter->hold = hold;
    adapter->resume = resume;
}
