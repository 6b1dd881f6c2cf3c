/* The mruby adapter: starts a state, and declares what it offers. */
#include "runtime.h"

#include <stdio.h>

static void drop(void *context, unsigned reg)
{
    (void)context;
    root_set(reg, mrb_nil_value());
}

static uint64_t identity(void *context, unsigned reg)
{
    (void)context;
    return (uint64_t)mrb_obj_id(root_get(reg));
}

static void set_heap_limit(void *context, size_t bytes)
{
    (void)context;
    allocator.limit = bytes;
}

static void fail_allocation(void *context, unsigned nth)
{
    (void)context;
    allocator.countdown = nth;
}

static const char *linked_version(void)
{
    static char version[32];
    mrb_value text =
        mrb_const_get(mrb, mrb_obj_value(mrb->object_class), mrb_intern_lit(mrb, "MRUBY_VERSION"));
    snprintf(version, sizeof version, "%s", RSTRING_CSTR(mrb, text));
    return version;
}

static mrb_int own_interval_ratio(void)
{
    mrb_value module = mrb_obj_value(mrb_module_get(mrb, "GC"));
    return mrb_integer(mrb_funcall(mrb, module, "interval_ratio", 0));
}

static void reserve_registers(void)
{
    mrb_gc_arena_restore(mrb, 0);
    for (unsigned reg = 0; reg < SC_REGISTERS; reg++) {
        mrb_gc_protect(mrb, mrb_top_self(mrb));
        drop(NULL, reg);
    }
}

void sc_adapter_main(void)
{
    mrb = memory_open_state();
    if (!mrb || mrb->exc)
        sc_fatal("cannot create an mruby state");
    if (mrb->gc.interval_ratio != own_interval_ratio())
        sc_fatal("mruby's headers do not match its library; put the definitions that it was built "
                 "with in CMAKE_C_FLAGS");

    struct sc_adapter adapter = {
        .name = "mruby",
        .version = linked_version(),
        .declares = SC_NEEDS_BARRIER | SC_RECLAMATION,
        .drop = drop,
        .identity = identity,
        .set_heap_limit = set_heap_limit,
        .fail_allocation = fail_allocation,
    };
    intern_names();
    shape_start(&adapter);
    path_start(&adapter);
    memory_start_watching();
    roots_start();
    collection_start(&adapter);
    reserve_registers();
    stack_serve(&adapter);
}
