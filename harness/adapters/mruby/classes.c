/* Classes, and objects that have a class of their own. A value is held through a part that mruby
 * or the path adds: a singleton class, a method or an ancestor. */
#include "runtime.h"

enum { SLOT_METHOD = SC_NAMED_SLOT(0) };

static const char script[] = "def new_class() Class.new { def plain() end } end\n"
                             "ORIGINAL = Object.new\n"
                             "def ORIGINAL.plain() end\n";

static mrb_value original;

mrb_value new_clone(const struct sc_allocation *allocation)
{
    (void)allocation;
    return mrb_obj_clone(mrb, original);
}

/* ---- Reading ---- */

mrb_value read_singleton(mrb_value holder, int32_t slot)
{
    struct RClass *class = mrb_basic_ptr(holder)->c;
    memory_check_part(class, "a singleton class");
    return mrb_iv_get(mrb, mrb_obj_value(class), variable_name(INSTANCE_VARIABLE, slot));
}

static int check_variable(mrb_state *state, mrb_sym name, mrb_value value, void *unused)
{
    (void)state, (void)name, (void)unused;
    if (!mrb_immediate_p(value))
        memory_check_part(mrb_ptr(value), "a class's name");
    return 0;
}

/* NULL if the class has no such method, or it has no environment. */
static const struct REnv *method_variables(struct RClass *class, const char *name)
{
    mrb_method_t method = mrb_method_search_vm(mrb, &class, mrb_intern_cstr(mrb, name));
    if (MRB_METHOD_UNDEF_P(method))
        return NULL;
    const struct RProc *proc = MRB_METHOD_PROC(method);
    memory_check_part(proc, "a method");
    memory_check_part(MRB_PROC_ENV(proc), "a method's environment");
    return MRB_PROC_ENV(proc);
}

mrb_value read_class(mrb_value holder, int32_t slot)
{
    struct RClass *class = mrb_class_ptr(holder);
    mrb_value in_ancestor = mrb_nil_value();
    for (struct RClass *above = class->super; above != mrb->object_class; above = above->super) {
        memory_check_part(above, "an ancestor");
        if (above->c != class)
            in_ancestor =
                mrb_iv_get(mrb, mrb_obj_value(above->c), variable_name(INSTANCE_VARIABLE, 0));
    }
    mrb_iv_foreach(mrb, holder, check_variable, NULL);
    method_variables(class, "plain");
    const struct REnv *in_method = method_variables(class, "held");
    return slot != SLOT_METHOD ? in_ancestor : in_method ? in_method->stack[0] : mrb_nil_value();
}

/* ---- Writing ---- */

void by_singleton_class(const struct writing *w)
{
    mrb_iv_set(mrb, mrb_singleton_class(mrb, w->holder),
               variable_name(INSTANCE_VARIABLE, w->store->slot), w->value);
}

static mrb_value give_value(mrb_state *state, mrb_value self)
{
    (void)self;
    return mrb_proc_cfunc_env_get(state, 0);
}

void by_defining_method(const struct writing *w)
{
    struct RProc *proc = mrb_proc_new_cfunc_with_env(mrb, give_value, 1, &w->value);
    mrb_method_t method;
    MRB_METHOD_FROM_PROC(method, proc);
    mrb_define_method_raw(mrb, mrb_class_ptr(w->holder), mrb_intern_lit(mrb, "held"), method);
}

/* An alias may give the old method a new environment, which read_class() checks. */
void by_aliasing(const struct writing *w)
{
    mrb_alias_method(mrb, mrb_class_ptr(w->holder), mrb_intern_lit(mrb, "aliased"),
                     mrb_intern_lit(mrb, "plain"));
    by_defining_method(w);
}

/* A class in a module that is named later gets a string for its name when that is first asked for.
 * read_class() checks it. */
void by_naming(const struct writing *w)
{
    mrb_value outer = mrb_obj_value(mrb_module_new(mrb)), top = mrb_obj_value(mrb->object_class);
    mrb_sym name = mrb_intern_lit(mrb, "Named");
    mrb_const_set(mrb, outer, name, w->holder);
    mrb_const_set(mrb, top, name, outer);
    mrb_class_path(mrb, mrb_class_ptr(w->holder));
    mrb_const_remove(mrb, top, name);
    by_defining_method(w);
}

static struct RClass *module_with_value(const struct writing *w)
{
    struct RClass *module = mrb_module_new(mrb);
    mrb_iv_set(mrb, mrb_obj_value(module), variable_name(INSTANCE_VARIABLE, 0), w->value);
    return module;
}

void by_including(const struct writing *w)
{
    mrb_include_module(mrb, mrb_class_ptr(w->holder), module_with_value(w));
}

void by_prepending(const struct writing *w)
{
    mrb_prepend_module(mrb, mrb_class_ptr(w->holder), module_with_value(w));
}

/* The prepend then only moves the class's methods to a new ancestor, and no later barrier covers
 * for that one's. */
void by_including_and_prepending(const struct writing *w)
{
    struct RClass *module = module_with_value(w);
    mrb_include_module(mrb, mrb_class_ptr(w->holder), module);
    mrb_prepend_module(mrb, mrb_class_ptr(w->holder), module);
}

void class_start(void)
{
    script_require(script);
    original =
        mrb_const_get(mrb, mrb_obj_value(mrb->object_class), mrb_intern_lit(mrb, "ORIGINAL"));
}
