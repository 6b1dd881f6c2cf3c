/* Fibers, and holds. Each stack runs the harness from a Ruby method whose variables are its holds.
 * A fiber cannot yield across a C function, so that method does the yielding. */
#include "runtime.h"

#pragma weak mrb_fiber_resume /* it comes with a gem */

static struct sc_adapter *adapter_to_serve;
static unsigned depth_variable; /* its place in the frame; the holds come next */
static bool resumes_in_ruby;

static mrb_value *running_frame(void)
{
    return mrb->c->ci[-1].stack;
}

/* A fiber's holds must die with it, so they are always variables. `true` stands for a hold that is
 * elsewhere. */
static void hold(void *context, const struct sc_hold *hold)
{
    (void)context;
    mrb_value held = root_get(hold->from);
    if (mrb_fixnum(running_frame()[depth_variable]) == MOST_HOLDS)
        sc_fatal("an mruby frame has room for %d holds", MOST_HOLDS);
    if (hold->place != PLACE_VARIABLE && mrb->c == mrb->root_c) {
        roots_push(held, hold->place);
        held = mrb_true_value();
    }
    mrb_value *depth = running_frame() + depth_variable;
    *depth = mrb_fixnum_value(mrb_fixnum(*depth) + 1);
    depth[mrb_fixnum(*depth)] = held;
    root_set(hold->from, mrb_nil_value());
}

static void release(void *context, unsigned to)
{
    (void)context;
    mrb_value *depth = running_frame() + depth_variable, held = depth[mrb_fixnum(*depth)];
    depth[mrb_fixnum(*depth)] = mrb_nil_value();
    *depth = mrb_fixnum_value(mrb_fixnum(*depth) - 1);
    root_set(to, mrb_true_p(held) ? roots_pop() : held);
}

mrb_value stack_resume(mrb_value fiber)
{
    return resumes_in_ruby ? SEND(mrb_top_self(mrb), "resume_fiber", fiber)
                           : mrb_fiber_resume(mrb, fiber, 0, NULL);
}

static void resume(void *context, unsigned reg)
{
    (void)context;
    int arena = mrb_gc_arena_save(mrb);
    stack_resume(root_get(reg));
    mrb_gc_arena_restore(mrb, arena);
}

static mrb_value resume_twice(mrb_state *state, void *unused)
{
    (void)state, (void)unused;
    mrb_value fiber = call_function("new_brief_fiber");
    stack_resume(fiber);
    return stack_resume(fiber);
}

/* Programs resume in Ruby, but some versions refuse to do that while a C function is running. */
const char *stack_start(void)
{
    const char *failure = script_failure("def resume_fiber(fiber) fiber.resume end\n"
                                         "def new_brief_fiber() Fiber.new { Fiber.yield } end\n"
                                         "Fiber");
    if (failure)
        return failure;
    mrb_value result;
    resumes_in_ruby = true;
    failure = work_failure(resume_twice, NULL, &result);
    resumes_in_ruby = !failure;
    return failure && mrb_fiber_resume ? work_failure(resume_twice, NULL, &result) : failure;
}

/* Returns whether to yield. */
static mrb_value carry_on(mrb_state *state, mrb_value self)
{
    (void)self;
    if (state->c == state->root_c) {
        while (!mrb_fixnum_p(running_frame()[depth_variable]))
            depth_variable++;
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
    script_require(RSTRING_CSTR(mrb, source));
}

void stack_serve(struct sc_adapter *adapter)
{
    static const struct sc_place places[] = {[PLACE_VARIABLE] = {"variable"},
                                             [PLACE_GLOBAL] = {"global"},
                                             [PLACE_REGISTERED] = {"registered"},
                                             {NULL}};
    adapter->places = places;
    adapter->hold = hold;
    adapter->release = release;
    adapter->resume = resume;
    adapter_to_serve = adapter;
    mrb_define_method(mrb, mrb->object_class, "carry_on", carry_on, MRB_ARGS_NONE());
    define_frame();
    mrb_gc_arena_restore(mrb, SC_REGISTERS);
    adapter->collect(NULL, SC_COLLECT_MAJOR);
    mrb_value result = call_function("run_harness");
    crash_on_exception(mrb->exc ? mrb_obj_value(mrb->exc) : result);
}
