/* mrb_ccontext_new takes its memory straight from the allocator and does not check it. So one
 * failed allocation crashes `eval`, where any other brings a collection. Crashes if the defect is
 * there:
 *     cc compiler_context.c -lmruby -lm && ./a.out */
#include <mruby.h>
#include <mruby/compile.h>
#include <stdlib.h>

static int failures;

void *mrb_basic_alloc_func(void *block, size_t size)
{
    if (size)
        return failures-- > 0 ? NULL : realloc(block, size);
    free(block);
    return NULL;
}

int main(void)
{
    mrb_state *mrb = mrb_open();
    failures = 1;
    return !mrb_ccontext_new(mrb);
}
