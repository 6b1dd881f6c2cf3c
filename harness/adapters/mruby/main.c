/* The mruby adapter: starts a state, and declares what it offers. */
#include "runtime.h"

#include <mruby/compile.h>
#include <stdio.h>

/* What only the virtual machine can do. */
static const char script[] =
    "class Holder\n"
    "  attr_writer :v0\n"
    "  def assign(value) @v0 = value end\n"
    "end\n"
    "Triple = Struct.new(:v0, :v1, :v2)\n"
    "def new_closure\n"
    "  a = b = c = nil\n"
    "  closure = ->(slot, value) { slot == 0 ? a = value : slot == 1 ? b = value : c = value }\n"
    "  return closure unless block_given?\n"
    "  last_slot, last_value = yield(closure)\n"
    "  last_slot == 0 ? a = last_value : last_slot == 1 ? b = last_value : c = last_value\n"
    "  last_value = nil\n"
    "end\n"
    "def new_open_closure() Fiber.new { new_closure { |closure| Fiber.yield(closure) } }.resume "
    "end\n"
    "def finish_frame(fiber, slot, value) fiber.resume(slot, value) end\n"
    "def new_fiber() Fiber.new { run_harness } end\n"
    "def resume_fiber(fiber) fiber.resume end\n";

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
    mrb = mrb_open_allocf(memory_reallocate, NULL);
    if (!mrb)
        sc_fatal("cannot create an mruby state");
    mrb_load_string(mrb, script);
    if (mrb->exc) {
        mrb_print_error(mrb);
        sc_fatal("the mruby adapter's script failed; it needs the default gems");
    }
    reserve_registers();

    struct sc_adapter adapter = {
        .name = "mruby",
        .version = linked_version(),
        .declares = SC_NEEDS_BARRIER | SC_RECLAMATION,
        .drop = drop,
        .identity = identity,
        .set_heap_limit = set_heap_limit,
        .fail_allocation = fail_allocation,
    };
    shape_start(&adapter);
    path_start(&adapter);
    collection_start(&adapter);
    stack_serve(&adapter);
}
