/* Fibers, and holds on the machine stack of whichever one is running. */
#include "cruby.h"

#include "adapters/support/holds.h"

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

static void resume(void *reg)
{
    VALUE fiber = *(VALUE *)reg;
    rb_fiber_resume(fiber, 0, NULL);
    RB_GC_GUARD(fiber);
}

void cruby_resume(void *context, unsigned reg)
{
    (void)context;
    sc_call_unspilled(resume, &cruby_registers[reg]);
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

void cruby_hold(void *context, const struct sc_hold *hold)
{
    static const struct sc_register_access access = {.take = take, .put = put, .yield = yield};
    sc_hold_on_stack(hold, &access, context);
}
