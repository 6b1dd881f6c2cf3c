/* What the other parts build on: the state, and what to do when it raises. */
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>

mrb_state *mrb;

void crash_on_exception(mrb_value exception)
{
    mrb->exc = NULL;
    fprintf(stderr, "mruby raised %s\n", RSTRING_CSTR(mrb, mrb_inspect(mrb, exception)));
    abort();
}
