/* When an allocation fails, mruby collects and tries again. Four callers allocate while their
 * object is in no state to be marked.
 *
 * Each check exits 1 or crashes if its defect is there:
 *     cc -DMRB_NO_PRESYM emergency_collection.c -lmruby -lm
 *     ./a.out variables|frame|fiber|hash */
#include <mruby.h>
#include <mruby/compile.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *script; /* the script is true if all is well */
} checks[] = {
    /* iv_rehash empties the table before it allocates the larger one. */
    {"variables", "def fill; @a = [:kept]; @b = @c = @d = 0; end\n"
                  "def grow; fail_allocation(1); @e = 0; end\n"
                  "def churn; list = []; 5000.times { list << [:reused] }; end\n"
                  "def check; fill; grow; churn; @a == [:kept]; end\n"
                  "Object.new.check"},
    /* cipop drops the frame before mrb_env_unshare allocates the copy of its variables. */
    {"frame", "def capture; a = b = c = d = :kept; f = -> { d }; fail_allocation(1); f; end\n"
              "capture.call == :kept"},
    /* fiber_init links a context that has no call frames yet. */
    {"fiber", "body = proc {}; fail_allocation(2); Fiber.new(&body)"},
    /* ht_init marks the hash as indexed before it allocates the index, at the 17th key. */
    {"hash", "h = {}; 16.times { |i| h[i] = i }; fail_allocation(2); h[16] = 16; h.size == 17"},
};

static mrb_int countdown;

static void *allocate(mrb_state *mrb, void *block, size_t size, void *unused)
{
    (void)mrb, (void)unused;
    if (size)
        return countdown && --countdown == 0 ? NULL : realloc(block, size);
    free(block);
    return NULL;
}

static mrb_value fail_allocation(mrb_state *mrb, mrb_value self)
{
    mrb_get_args(mrb, "i", &countdown);
    return self;
}

int main(int argc, char **argv)
{
    mrb_state *mrb = mrb_open_allocf(allocate, NULL);
    mrb_define_method(mrb, mrb->object_class, "fail_allocation", fail_allocation, MRB_ARGS_REQ(1));
    for (size_t i = 0; argc == 2 && i < sizeof checks / sizeof *checks; i++) {
        if (strcmp(argv[1], checks[i].name) == 0) {
            bool is_well = mrb_test(mrb_load_string(mrb, checks[i].script));
            puts(is_well ? "all is well" : "a live value was lost");
            return !is_well;
        }
    }
    fputs("name a check: variables, frame, fiber or hash\n", stderr);
    return 2;
}
