/* If a fiber's stack cannot be allocated, the fiber keeps a context that has no call frames, and
 * freeing it reads the first. One failure is enough during a sweep, when mruby does not try again.
 * Crashes if the defect is there:
 *     cc half_built_fiber.c -lmruby -lm && ./a.out */
#include <mruby.h>
#include <mruby/compile.h>
#include <stdlib.h>

static int countdown;

void *mrb_basic_alloc_func(void *block, size_t size)
{
    if (size)
        return countdown && --countdown == 0 ? NULL : realloc(block, size);
    free(block);
    return NULL;
}

int main(void)
{
    mrb_state *mrb = mrb_open();
    mrb_load_string(mrb, "GC.generational_mode = false; GC.step_ratio = 1\n"
                         "def build() Fiber.new {}; nil; rescue NoMemoryError; end; build");
    while (mrb->gc.state != MRB_GC_STATE_SWEEP)
        mrb_incremental_gc(mrb);
    countdown = 2;
    mrb_funcall(mrb, mrb_top_self(mrb), "build", 0);
    mrb_gc_arena_restore(mrb, 0);
    mrb_full_gc(mrb);
    mrb_full_gc(mrb);
    return 0;
}
