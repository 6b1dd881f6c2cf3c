/* What the other parts build on: the state, and what to do when it raises. */
#include "runtime.h"

mrb_state *mrb;

void crash_on_exception(mrb_value exception)
{
    mrb->exc = NULL;
    sc_crash("mruby raised %s", RSTRING_CSTR(mrb, mrb_inspect(mrb, exception)));
}
