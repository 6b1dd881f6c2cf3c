/* What the other parts build on: the state, running scripts, and what to do when they raise. */
#include "runtime.h"

#include <mruby/compile.h>
#include <mruby/error.h>

mrb_state *mrb;
struct writing writing;

static mrb_sym variable_names[LOCAL_VARIABLE + 1][MOST_VARIABLES];

/* A symbol that was made during a store would shift the count of its allocations, so that a trace
 * would depend on the programs before it. */
void intern_names(void)
{
    for (int slot = 0; slot < MOST_VARIABLES; slot++) {
        char name[16];
        snprintf(name, sizeof name, "@@v%d", slot);
        for (int kind = 0; kind <= LOCAL_VARIABLE; kind++)
            variable_names[kind][slot] = mrb_intern_cstr(mrb, name + kind);
    }
    script_require("[:HELD, :Named, :aliased, :held]");
}

mrb_sym variable_name(enum variable_kind kind, int32_t slot)
{
    return variable_names[kind][slot];
}

static const char *describe(mrb_value exception)
{
    mrb->exc = NULL;
    return RSTRING_CSTR(mrb, mrb_inspect(mrb, exception));
}

void crash_on_exception(mrb_value exception)
{
    sc_crash("mruby raised %s", describe(exception));
}

const char *script_failure(const char *script)
{
    mrb_load_string(mrb, script);
    return mrb->exc ? describe(mrb_obj_value(mrb->exc)) : NULL;
}

void script_require(const char *script)
{
    const char *failure = script_failure(script);
    if (failure)
        sc_fatal("the mruby adapter's script raised %s", failure);
}

const char *work_failure(mruby_work *work, const void *request, mrb_value *result)
{
    mrb_bool has_raised;
    *result = mrb_protect_error(mrb, work, (void *)request, &has_raised);
    return has_raised ? describe(*result) : NULL;
}
