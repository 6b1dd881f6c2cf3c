/* Closures, and whatever else keeps the variables of a Ruby frame. */
#include "runtime.h"

/* A frame that stays open assigns its own variables, which runs no barrier. The values come from a
 * call, since an argument would leave a copy in the frame. */
static const char script[] =
    "$is_last_store = false\n"
    "def new_closure\n"
    "  a = b = c = nil\n"
    "  ->(slot, value) { !slot ? binding :\n"
    "    slot == 0 ? a = value : slot == 1 ? b = value : c = value }\n"
    "end\n"
    "def open_frame\n"
    "  a = b = c = nil\n"
    "  kept = yield\n"
    "  Fiber.yield(->(slot, value) { slot == 0 ? a = value : slot == 1 ? b = value : c = value })\n"
    "  while true\n"
    "    stored_slot == 0 ? a = stored_value : stored_slot == 1 ? b = stored_value :\n"
    "      c = stored_value\n"
    "    return if $is_last_store\n"
    "    Fiber.yield\n"
    "  end\n"
    "end\n"
    "def new_frame() Fiber.new { open_frame {} } end\n"
    "def new_frame_with_fiber() Fiber.new { open_frame { Fiber.current } } end\n";

enum { KEPT = 3 }; /* the variable with the fiber, or else with the time of its making */

static bool keeps_fiber;        /* whether an open closure does so in any case */
static unsigned first_variable; /* in a method's frame, after self and perhaps the block */

static struct REnv *variables_of(const struct RProc *proc)
{
    struct REnv *variables = MRB_PROC_ENV(proc);
    memory_check_part(variables, "an environment");
    return variables;
}

struct RBasic *cell_owner(mrb_value holder)
{
    return mrb_proc_p(holder) ? (struct RBasic *)variables_of(mrb_proc_ptr(holder))
                              : mrb_basic_ptr(holder);
}

mrb_value *cells_of(mrb_value holder)
{
    if (!mrb_proc_p(holder))
        return RARRAY_PTR(holder);
    const struct RProc *proc = mrb_proc_ptr(holder);
    return variables_of(proc)->stack + (MRB_PROC_CFUNC_P(proc) ? 0 : first_variable);
}

/* ---- Making and reading ---- */

mrb_value new_open_closure(const struct sc_allocation *allocation)
{
    (void)allocation;
    mrb_int polls = memory_polls();
    mrb_value closure = stack_resume(call_function("new_frame"));
    cells_of(closure)[KEPT] = mrb_fixnum_value(polls);
    return closure;
}

mrb_value new_fiber_closure(const struct sc_allocation *allocation)
{
    (void)allocation;
    return stack_resume(call_function("new_frame_with_fiber"));
}

static mrb_value do_nothing(mrb_state *state, mrb_value self)
{
    (void)state;
    return self;
}

mrb_value new_c_closure(const struct sc_allocation *allocation)
{
    return mrb_obj_value(mrb_proc_new_cfunc_with_env(mrb, do_nothing, allocation->elements, NULL));
}

mrb_value new_blank_fiber(const struct sc_allocation *allocation)
{
    (void)allocation;
    return mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_FIBER, mrb_class_get(mrb, "Fiber")));
}

/* The evaluated string is a block between the closure and the method. */
mrb_value read_eval_closure(mrb_value holder, int32_t slot)
{
    return variables_of(mrb_proc_ptr(holder)->upper)->stack[first_variable + slot];
}

mrb_value read_blank_fiber(mrb_value holder, int32_t slot)
{
    (void)slot;
    const struct mrb_context *context = ((struct RFiber *)mrb_ptr(holder))->cxt;
    if (!context)
        return mrb_nil_value();
    memory_check_part(context->cibase->proc, "a block");
    return variables_of(context->cibase->proc)->stack[first_variable];
}

static mrb_value name_in_binding(int32_t slot)
{
    return mrb_symbol_value(slot < 0 ? mrb_intern_lit(mrb, "local")
                                     : variable_name(LOCAL_VARIABLE, slot));
}

mrb_value read_binding(mrb_value holder, int32_t slot)
{
    mrb_value name = name_in_binding(slot);
    return mrb_test(SEND(holder, "local_variable_defined?", name))
               ? SEND(holder, "local_variable_get", name)
               : mrb_nil_value();
}

/* ---- Writing ---- */

void by_calling_it(const struct writing *w)
{
    mrb_yield_argv(mrb, w->holder, 2, (mrb_value[]){w->index, w->value});
}

/* NULL if the frame has returned, or if no program could still have its fiber. One that nothing
 * keeps could be in an object that the marker has yet to reach, but only until marking ends. */
static struct RFiber *fiber_of(mrb_value closure)
{
    const struct REnv *variables = variables_of(mrb_proc_ptr(closure));
    mrb_value kept = cells_of(closure)[KEPT];
    bool is_lost = !keeps_fiber && mrb_fixnum_p(kept) && mrb_fixnum(kept) != memory_polls();
    return MRB_ENV_ONSTACK_P(variables) && !is_lost ? variables->cxt->fib : NULL;
}

static void assign_in_frame(const struct writing *w, bool is_last)
{
    struct RFiber *fiber = fiber_of(w->holder);
    if (!fiber) {
        by_calling_it(w);
        return;
    }
    mrb_gc_protect(mrb, mrb_obj_value(fiber));
    mrb_gv_set(mrb, mrb_intern_lit(mrb, "$is_last_store"), mrb_bool_value(is_last));
    stack_resume(mrb_obj_value(fiber));
}

/* Only the barrier of the switch from the fiber keeps the value. */
void by_assigning_in_frame(const struct writing *w)
{
    assign_in_frame(w, false);
}

/* Only the barrier of the return, which moves the variables to the heap, keeps the value. */
void by_assigning_and_returning(const struct writing *w)
{
    assign_in_frame(w, true);
}

void by_binding(const struct writing *w)
{
    SEND(w->holder, w->method, name_in_binding(w->store->slot), w->value);
}

/* The binding is new, and the variable is one that it sees in an older frame. */
void by_new_binding(const struct writing *w)
{
    mrb_value none[] = {mrb_nil_value(), mrb_nil_value()};
    mrb_value name = mrb_symbol_value(mrb_intern(mrb, &"abc"[w->store->slot], 1));
    SEND(mrb_yield_argv(mrb, w->holder, 2, none), "local_variable_set", name, w->value);
}

/* ---- Starting ---- */

bool closure_keeps_its_fiber(void)
{
    int arena = mrb_gc_arena_save(mrb);
    mrb_value closure = new_open_closure(NULL);
    mrb_gc_arena_restore(mrb, arena);
    mrb_gc_protect(mrb, closure);
    mrb_full_gc(mrb);
    return keeps_fiber = MRB_ENV_ONSTACK_P(variables_of(mrb_proc_ptr(closure)));
}

/* Where this fails, a frame whose blocks are dead also breaks the list of free slots as it returns,
 * and some later program crashes. The path op_setupvar.return still shows the defect. */
static bool frame_survives_refusal(void)
{
    script_require("def capture() a = b = c = d = e = f = true; -> { f } end; capture");
    allocator = (struct allocator){allocator.bytes, .countdown = 1, .may_fail_once = true};
    mrb_value closure = call_function("capture");
    allocator = (struct allocator){allocator.bytes};
    return mrb_true_p(mrb_yield_argv(mrb, closure, 0, NULL));
}

void closure_start(void)
{
    script_require(script);
    mrb_value closure = call_function("new_closure");
    by_calling_it(&(struct writing){
        .holder = closure, .index = mrb_fixnum_value(0), .value = mrb_true_value()});
    while (!mrb_true_p(*cells_of(closure)))
        if (++first_variable >= MRB_ENV_LEN(variables_of(mrb_proc_ptr(closure))))
            sc_fatal("cannot find a closure's variables in its environment");
    allocator.spares_blocks = !frame_survives_refusal();
    if (allocator.spares_blocks)
        sc_leave_out("failed allocations under blocks", "a returning frame does not survive one");
}
