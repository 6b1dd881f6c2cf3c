/* What all the other parts build on: the registers, and the functions of holders.ml. */
#include "runtime.h"

#include <stdio.h>

value registers[SC_REGISTERS];

const value *function_named(const char *prefix, const char *name)
{
    char whole[64];
    snprintf(whole, sizeof whole, "%s%s", prefix, name);
    const value *function = caml_named_value(whole);
    if (!function)
        sc_fatal("holders.ml does not register '%s'", whole);
    return function;
}
