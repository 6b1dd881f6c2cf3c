/* Fibers, and holds. Each stack runs the harness from a Ruby method whose variables are its holds.
 * A fiber cannot yield across a C function, so that method does the yielding. */
#include "runtime.h"

#include <mruby/compile.h>

enum { MOST_HOLDS = 200 };
enum { DEPTH_VARIABLE = 2 }; /* after self and the block; the holds come next */

static struct sc_adapter *adapter_to_serve;

static mrb_value *running_frame(void)
{
    return mrb->c->ci[-1].stack;
}

static void hold(void *context, const struct sc_hold *hold)
{
    (void)context;
    mrb_value *depth = running_frame() + DEPTH_VARIABLE;
    if (mrb_fixnum(*depth) == MOST_HOLDS)
        sc_fatal("an mruby frame has room for %d holds", MOST_HOLDS);
    *depth = mrb_fixnum_value(mrb_fixnum(*depth) + 1);
    depth[mrb_fixnum(*depth)] = root_get(hold->from);
    root_set(hold->from, mrb_nil_value());
}

static void release(void *context, unsigned to)
{
    (void)context;
    mrb_value *depth = running_frame() + DEPTH_VARIABLE;
    root_set(to, depth[mrb_fixnum(*depth)]);
    depth[mrb_fixnum(*depth)] = mrb_nil_value();
    *depth = mrb_fixnum_value(mrb_fixnum(*depth) - 1);
}

static void resume(void *context, unsigned reg)
{
    (void)context;
    int arena = mrb_gc_arena_save(mrb);
    SEND(mrb_top_self(mrb), "resume_fiber", root_get(reg));
    mrb_gc_arena_restore(mrb, arena);
}

/* Returns whether to yield. */
static mrb_value carry_on(mrb_state *state, mrb_value self)
{
    (void)self;
    if (state->c == state->root_c) {
        allocator.empty_bytes = allocator.bytes;
        sc_serve(adapter_to_serve, NULL);
    }
    return mrb_bool_value(sc_continue() == SC_YIELD);
}

static void define_frame(void)
{
    mrb_value source = mrb_str_new_lit(mrb, "def run_harness\n depth = 0\n");
    for (int hold = 0; hold < MOST_HOLDS; hold++)
        mrb_str_concat(mrb, source, mrb_format(mrb, "hold%d = nil\n", hold));
    mrb_str_cat_lit(mrb, source, "Fiber.yield while carry_on\n end");
    mrb_load_string(mrb, RSTRING_CSTR(mrb, source));
}

void stack_serve(struct sc_adapter *adapter)
{
    static const struct sc_place places[] = {{"variable"}, {NULL}};
    adapter->places = places;
    adapter->hold = hold;
    adapter->release = release;
    adapter->resume = resume;
    adapter_to_serve = adapter;
    mrb_define_method(mrb, mrb->object_class, "carry_on", carry_on, MRB_ARGS_NONE());
    define_frame();
    mrb_gc_arena_restore(mrb, SC_REGISTERS);
    adapter->collect(NULL, SC_COLLECT_MAJOR);
    mrb_value result = mrb_funcall(mrb, mrb_top_self(mrb), "run_harness", 0);
    crash_on_exception(mrb->exc ? mrb_obj_value(mrb->exc) : result);
}
